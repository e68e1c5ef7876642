"""The title beside artwork, at the size of a social card."""

from random import Random

from PIL import Image, ImageOps

from sayonce.figures.drawing.artwork import TILE, draw_mosaic
from sayonce.figures.drawing.cover_words import describe_cover
from sayonce.figures.drawing.lettering import drawable, is_right_to_left, letter
from sayonce.figures.drawing.look import Look
from sayonce.figures.drawing.typeface import font_for
from sayonce.figures.drawing.typesetting import set_text

WIDTH, HEIGHT = 1200, 630
# pages/page.css shows this strip alone, so that the page does not say its title twice.
ARTWORK_WIDTH = 2 * TILE
_PICTURE_WIDTH = 600
_MARGIN = 72
_TEXT_HEIGHT = HEIGHT - 2 * _MARGIN - 40


def draw_cover(title: str, look: Look, seed: int) -> tuple[Image.Image, str]:
    """With a mosaic, and its alt text. A title that no font at hand can draw is left off."""
    panel = _title_panel(title, look, WIDTH - ARTWORK_WIDTH)
    size = (ARTWORK_WIDTH if panel else WIDTH, HEIGHT)
    cover = _side_by_side(panel, draw_mosaic(size, look.style, look.palette, Random(seed)))
    shown = drawable(title) if panel else ""
    return cover, describe_cover(shown, look.language, look.style.name, look.palette.name)


def draw_card(title: str, look: Look, picture: Image.Image) -> Image.Image:
    """With the middle of a picture."""
    panel = _title_panel(title, look, WIDTH - _PICTURE_WIDTH)
    size = (_PICTURE_WIDTH if panel else WIDTH, HEIGHT)
    return _side_by_side(panel, ImageOps.fit(picture, size, Image.Resampling.LANCZOS))


def _title_panel(title: str, look: Look, width: int) -> Image.Image | None:
    if not (text := drawable(title)) or not (font := font_for(text, look.language)):
        return None
    panel = Image.new("RGB", (width, HEIGHT), look.palette.ground)
    setting = set_text(text, font, width - 2 * _MARGIN, _TEXT_HEIGHT)
    if is_right_to_left(text):
        letter(panel, setting, width - _MARGIN, HEIGHT / 2, look.palette.ink, "r")
    else:
        letter(panel, setting, _MARGIN, HEIGHT / 2, look.palette.ink, "l")
    return panel


def _side_by_side(panel: Image.Image | None, artwork: Image.Image) -> Image.Image:
    whole = Image.new("RGB", (WIDTH, HEIGHT))
    whole.paste(artwork, (WIDTH - artwork.width, 0))
    if panel:
        whole.paste(panel)
    return whole
