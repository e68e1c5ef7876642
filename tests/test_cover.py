import pytest
from PIL import ImageColor

from sayonce.figures.drawing.cover import ARTWORK_WIDTH, draw_cover
from sayonce.figures.drawing.look import Look
from sayonce.figures.drawing.palette import PALETTES
from sayonce.figures.drawing.typeface import font_for
from sayonce.figures.drawing.typesetting import set_text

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


def cover_for(title, language="en"):
    return draw_cover(title, Look.of(title, language), seed=1)


def text_panel(cover):
    return cover.crop((0, 0, cover.width - ARTWORK_WIDTH, cover.height))


def lines_of(title):
    return set_text(title, font_for(title, "en"), 636, 446).lines


def test_the_cover_has_the_size_of_a_social_card():
    assert cover_for(TITLE)[0].size == (1200, 630)


def test_a_title_always_gives_the_same_cover_and_titles_differ():
    assert cover_for(TITLE) == cover_for(TITLE)
    grounds = {text_panel(cover_for(f"Part {n}")[0]).getpixel((0, 0)) for n in range(8)}
    assert len(grounds) >= 4


@pytest.mark.parametrize("title", AWKWARD_TITLES.values(), ids=AWKWARD_TITLES)
def test_any_title_is_drawn_inside_the_margins(title, no_system_fonts):
    cover, alt = cover_for(title)
    panel = text_panel(cover).convert("L")
    ground = panel.getpixel((0, 0))
    left, top, right, bottom = panel.point(lambda shade: 255 * (shade != ground)).getbbox()
    assert min(left, top, panel.width - right, panel.height - bottom) >= 60
    assert len(alt) <= 150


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
    alt = cover_for(TITLE, "en-GB")[1]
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
    assert cover_for(title, language)[1] == alt


@pytest.mark.parametrize("title", ["堆肥 for beginners", "🚀", ""])
def test_a_title_that_cannot_be_drawn_gives_artwork_alone(title, no_system_fonts):
    cover, alt = cover_for(title)
    left_margin = text_panel(cover).crop((0, 0, 50, 630))
    assert len(left_margin.getcolors(50 * 630)) > 1
    assert alt.startswith("A mosaic of ")


def test_a_system_font_is_refused_if_it_lacks_a_character():
    assert font_for("Unassigned \u0378", "en") is None
