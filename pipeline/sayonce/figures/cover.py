"""A cover drawn from the title alone. The same title always gives the same picture."""

import io
import re
import unicodedata
from random import Random

from PIL import Image, ImageDraw, ImageFont

from sayonce.domain.article import Picture
from sayonce.figures.alt_text import describe_cover, shorten
from sayonce.figures.artwork import STYLES, TILE, draw_mosaic
from sayonce.figures.palette import PALETTES
from sayonce.figures.typeface import font_for
from sayonce.figures.typesetting import set_title

WIDTH, HEIGHT = 1200, 630
# pages/page.css shows this strip alone, so that the page does not say its title twice.
ARTWORK_WIDTH = 2 * TILE
_MARGIN = 72
_TEXT_WIDTH = WIDTH - ARTWORK_WIDTH - 2 * _MARGIN
_TEXT_HEIGHT = HEIGHT - 2 * _MARGIN - 40
_MAX_TITLE = 320
_EMOJI = re.compile("[\u2600-\u27bf\u2b00-\u2bff\ufe0f\U0001f000-\U0001faff]\u200d?")
_JOINERS = "\u200c\u200d"


def draw_cover(title: str, language: str) -> tuple[Picture, bytes]:
    """The cover and its PNG. A title that no font at hand can draw gets artwork alone."""
    dice = Random(title.encode(errors="replace"))
    palette, style = dice.choice(PALETTES), dice.choice(STYLES)
    text = _drawable(title)
    font = font_for(text, language) if text else None

    cover = Image.new("RGB", (WIDTH, HEIGHT), palette.ground)
    mosaic = draw_mosaic((ARTWORK_WIDTH if font else WIDTH, HEIGHT), style, palette, dice)
    cover.paste(mosaic, (WIDTH - mosaic.width, 0))
    if font:
        _letter(cover, text, font, palette.ink)

    png = io.BytesIO()
    cover.save(png, "PNG")
    alt = describe_cover(text if font else "", language, style.name, palette.name)
    return Picture(file="cover.png", alt=alt, width=WIDTH, height=HEIGHT), png.getvalue()


def _drawable(title: str) -> str:
    """One line, without emoji or invisible characters, which are not worth losing the text for."""
    spaced = " ".join(_EMOJI.sub("", unicodedata.normalize("NFC", title)).split())
    visible = "".join(c for c in spaced if c.isprintable() or c in _JOINERS)
    curled = re.sub(r"(?<=\w)'(?=\w)", "’", " ".join(visible.split()))
    return shorten(curled, _MAX_TITLE)


def _letter(cover: Image.Image, text: str, font: ImageFont.FreeTypeFont, ink: str) -> None:
    font, lines, leading = set_title(text, font, _TEXT_WIDTH, _TEXT_HEIGHT)
    # Centre what the eye sees: from the top of the capitals to the last baseline.
    capitals = 0.72 * font.size
    first_baseline = (HEIGHT + capitals - leading * (len(lines) - 1)) / 2
    right_to_left = _is_right_to_left(text)
    for number, line in enumerate(lines):
        ImageDraw.Draw(cover).text(
            (_MARGIN + _TEXT_WIDTH * right_to_left, first_baseline + number * leading),
            line,
            fill=ink,
            font=font,
            anchor="rs" if right_to_left else "ls",
            direction="rtl" if right_to_left else None,
        )


def _is_right_to_left(text: str) -> bool:
    directions = [unicodedata.bidirectional(character) for character in text if character.isalpha()]
    return directions.count("R") + directions.count("AL") > directions.count("L")
