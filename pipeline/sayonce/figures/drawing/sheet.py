"""A drawn figure's canvas. Layouts work from left to right, and it mirrors them where need be."""

from random import Random

from PIL import Image, ImageDraw

from sayonce.errors import SayonceError
from sayonce.figures.drawing.artwork import TILE, draw_mosaic, draw_tile
from sayonce.figures.drawing.lettering import Align, drawable, is_right_to_left, letter
from sayonce.figures.drawing.look import Look
from sayonce.figures.drawing.palette import contrast_of, mixed
from sayonce.figures.drawing.typeface import DISPLAY, TEXT, Face, font_for
from sayonce.figures.drawing.typesetting import Setting, set_text

# A phone shows this at about a quarter of its size, which sets how large the type has to be.
WIDTH = 1344
MARGIN = 72
TEXT_SIZE = 44
_TALLEST = 4096
_MOST_LINES = 5
_SMOOTHING = 4
_MIRRORED: dict[Align, Align] = {"l": "r", "m": "m", "r": "l"}


class Sheet:
    def __init__(self, title: str, look: Look, seed: int) -> None:
        self._look, self._dice = look, Random(seed)
        self._mirrored = is_right_to_left(title)
        palette = look.palette
        self.ink = palette.ink
        self.paper = mixed(palette.ground, palette.ink, 0.05)
        self.rule = mixed(palette.ground, palette.ink, 0.22)
        self.muted = mixed(palette.ground, palette.ink, 0.78)
        visible = [accent for accent in palette.accents if contrast_of(accent, self.paper) > 45]
        self.accents = visible or [palette.ink]
        self._image = Image.new("RGB", (WIDTH, _TALLEST), self.paper)
        self.top = self._head(title)
        """Where the next row begins."""

    def set(self, text: str, width: int, size: int = TEXT_SIZE, face: Face = TEXT) -> Setting:
        return self._set(text, width, round(_MOST_LINES * 1.4 * size), size, face)

    def write(
        self, setting: Setting, x: float, middle: float, ink: str = "", align: Align = "l"
    ) -> None:
        if self._mirrored:
            x, align = WIDTH - x, _MIRRORED[align]
        letter(self._image, setting, x, middle, ink or self.ink, align)

    def fill(
        self, x: float, y: float, width: float, height: float, colour: str, radius: int = 0
    ) -> None:
        size = max(1, round(width)), max(1, round(height))
        self._paste(Image.new("RGB", size, colour), x, y, radius)

    def tile(self, number: int, x: float, y: float, side: int) -> None:
        """A piece of the article's mosaic. Neighbouring numbers differ in colour and motif."""
        motifs, ground = self._look.style.motifs, self.accents[number % len(self.accents)]
        tile = draw_tile(motifs[number % len(motifs)], ground, self._look.palette, self._dice)
        self._paste(tile.resize((side, side), Image.Resampling.LANCZOS), x, y, radius=12)

    def ink_on(self, colour: str) -> str:
        return max(self.ink, self._look.palette.ground, key=lambda ink: contrast_of(ink, colour))

    def finished(self) -> Image.Image:
        return self._image.crop((0, 0, WIDTH, self.top + MARGIN // 2))

    def _head(self, title: str) -> int:
        palette, text_width = self._look.palette, WIDTH - 2 * TILE - MARGIN - 40
        self.fill(0, 0, WIDTH, TILE, palette.ground)
        mosaic = draw_mosaic((2 * TILE, TILE), self._look.style, palette, self._dice)
        self._paste(mosaic, WIDTH - mosaic.width, 0, radius=0)
        self.write(self._set(title, text_width, TILE - 44, 60, DISPLAY), MARGIN, TILE / 2)
        return TILE + MARGIN // 2

    def _set(self, text: str, width: int, height: int, size: int, face: Face) -> Setting:
        text = drawable(text)
        if (font := font_for(text, self._look.language, face)) is None:
            raise SayonceError(f"No font here can draw “{text[:40]}”. Install one, such as Noto.")
        setting = set_text(text, font, width, height, size)
        # Running text needs more air between its lines than a title does.
        return setting._replace(leading=setting.leading * 1.12) if face == TEXT else setting

    def _paste(self, piece: Image.Image, x: float, y: float, radius: int) -> None:
        mask = None
        if radius:
            large = Image.new("L", (piece.width * _SMOOTHING, piece.height * _SMOOTHING))
            box = (0, 0, large.width - 1, large.height - 1)
            ImageDraw.Draw(large).rounded_rectangle(box, radius * _SMOOTHING, 255)
            mask = large.reduce(_SMOOTHING)
        left = WIDTH - x - piece.width if self._mirrored else x
        self._image.paste(piece, (round(left), round(y)), mask)
