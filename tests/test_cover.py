import io

import pytest
from PIL import Image, ImageColor

from sayonce.figures.cover import ARTWORK_WIDTH, draw_cover
from sayonce.figures.palette import PALETTES
from sayonce.figures.typeface import font_for
from sayonce.figures.typesetting import set_title

TITLE = "How to Start Composting in a Small Apartment"
AWKWARD_TITLES = {
    "one word": "Compost",
    "one letter": "Q",
    "300 characters": ("Everything that ever happened to sourdough bread, " * 6)[:300],
    "unbroken word": "W" * 80,
    "unbroken 300": "W" * 300,
    "a whole page": "a b " * 1000,
    "greek": "Πώς να ξεκινήσετε κομποστοποίηση",
    "cyrillic": "Как начать компостировать в маленькой квартире",
    "emoji and controls": "Ten tips 🚀\n\tfor\x00 {braces} and\u200b more",
}


@pytest.fixture
def no_system_fonts(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


def text_panel(png):
    cover = Image.open(io.BytesIO(png))
    return cover.crop((0, 0, cover.width - ARTWORK_WIDTH, cover.height))


def lines_of(title):
    return set_title(title, font_for(title, "en"), 636, 446).lines


def test_the_cover_is_a_png_of_the_size_that_it_declares():
    picture, png = draw_cover(TITLE, "en")
    cover = Image.open(io.BytesIO(png))
    assert (picture.file, cover.format) == ("cover.png", "PNG")
    assert cover.size == (picture.width, picture.height) == (1200, 630)


def test_a_title_always_gives_the_same_cover_and_titles_differ():
    assert draw_cover(TITLE, "en") == draw_cover(TITLE, "en")
    grounds = {text_panel(draw_cover(f"Part {n}", "en")[1]).getpixel((0, 0)) for n in range(8)}
    assert len(grounds) >= 4


@pytest.mark.parametrize("title", AWKWARD_TITLES.values(), ids=AWKWARD_TITLES)
def test_any_title_is_drawn_inside_the_margins(title, no_system_fonts):
    picture, png = draw_cover(title, "en")
    panel = text_panel(png).convert("L")
    ground = panel.getpixel((0, 0))
    left, top, right, bottom = panel.point(lambda shade: 255 * (shade != ground)).getbbox()
    assert min(left, top, panel.width - right, panel.height - bottom) >= 60
    assert len(picture.alt) <= 150


@pytest.mark.parametrize("palette", PALETTES, ids=lambda palette: palette.name)
def test_the_title_stands_out_from_its_ground(palette):
    assert (
        abs(ImageColor.getcolor(palette.ink, "L") - ImageColor.getcolor(palette.ground, "L")) > 160
    )


def test_lines_keep_every_word_and_leave_none_stranded():
    lines = lines_of("A Field Guide to the Birds That Live on Your Own Street")
    assert " ".join(lines) == "A Field Guide to the Birds That Live on Your Own Street"
    assert min(map(len, lines)) > max(map(len, lines)) / 2


def test_a_subtitle_starts_its_own_line():
    lines = lines_of("Postgres Indexes: A Practical Guide for Backend Developers")
    assert any(line.endswith("Indexes:") for line in lines)


def test_a_word_too_long_for_a_line_is_hyphenated():
    lines = lines_of("abcdefgh" * 10)
    assert "".join(lines).replace("-", "") == "abcdefgh" * 10
    assert [line.endswith("-") for line in lines] == [True] * (len(lines) - 1) + [False]


def test_alt_text_names_the_title_and_the_artwork():
    alt = draw_cover(TITLE, "en-GB")[0].alt
    assert alt.startswith(f"The title “{TITLE}” beside a mosaic of ")


@pytest.mark.parametrize(
    ("title", "language", "alt"),
    [
        ("Kompost im Haus", "de-AT", "Buntes geometrisches Muster: Kompost im Haus"),
        ("Komposti kodus", "et", "Komposti kodus"),
        ("堆肥の始め方", "ja", "色とりどりの幾何学模様"),
        ("如何開始堆肥", "zh-Hant-TW", "彩色幾何圖案"),
        ("კომპოსტი", "ka", "● ▲ ■"),
    ],
)
def test_alt_text_in_another_language_has_no_english(title, language, alt, no_system_fonts):
    assert draw_cover(title, language)[0].alt == alt


@pytest.mark.parametrize("title", ["堆肥 for beginners", "🚀", ""])
def test_a_title_that_cannot_be_drawn_gives_artwork_alone(title, no_system_fonts):
    picture, png = draw_cover(title, "en")
    left_margin = text_panel(png).crop((0, 0, 50, 630))
    assert len(left_margin.getcolors(50 * 630)) > 1
    assert picture.alt.startswith("A mosaic of ")


def test_a_system_font_is_refused_if_it_lacks_a_character():
    assert font_for("Unassigned \u0378", "en") is None
