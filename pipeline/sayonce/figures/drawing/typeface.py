"""Finding fonts that can draw a given text."""

import re
import subprocess
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

from PIL import ImageFont, features
from PIL.ImageFont import FreeTypeFont

_FONTS = Path(__file__).parent / "fonts"
_NEVER_A_CHARACTER = "\U0010ffff"
_PROBE_SIZE = 32


class Face(NamedTuple):
    file: str
    pattern: str
    """For fontconfig, where our own file lacks a character."""


DISPLAY = Face("NotoSerif-Bold.ttf", "serif:bold")
TEXT = Face("NotoSans-Regular.ttf", "sans\\-serif")


@dataclass(frozen=True)
class Font:
    """One font, and another for the Latin names and signs that a script's own font often lacks."""

    main: FreeTypeFont
    second: FreeTypeFont
    in_second: str = ""

    @property
    def size(self) -> float:
        return self.main.size

    def sized(self, size: int) -> Self:
        main = self.main.font_variant(size=size)
        second = self.second.font_variant(size=size) if self.in_second else main
        return replace(self, main=main, second=second)

    def runs(self, text: str) -> list[tuple[str, FreeTypeFont]]:
        """In reading order."""
        if not self.in_second:
            return [(text, self.main)]
        letter = f"[{re.escape(self.in_second)}]"
        pieces = re.split(f"({letter}(?:[ -@]*{letter}|[0-9])*)", text)
        fonts = (self.main, self.second)
        return [(piece, fonts[number % 2]) for number, piece in enumerate(pieces) if piece]

    def getlength(self, text: str) -> float:
        return sum(font.getlength(run) for run, font in self.runs(text))


def font_for(text: str, language: str, face: Face = DISPLAY) -> Font | None:
    """Ours, with one of the system's if need be. None if they cannot draw all of `text` rightly."""
    bundled = ImageFont.truetype(_FONTS / face.file, _PROBE_SIZE)
    if not (lacking := _lacking(bundled, text)):
        return Font(bundled, bundled)
    if any(map(_needs_shaping, lacking)) and not features.check("raqm"):
        return None
    if (system := _system_font(lacking, language, face)) is None:
        return None
    rest = _lacking(system, text)
    return None if rest & lacking else Font(system, bundled, "".join(sorted(rest)))


def _lacking(font: FreeTypeFont, text: str) -> set[str]:
    """The characters that come out as the font's missing-glyph box."""
    unshaped = font.font_variant(layout_engine=ImageFont.Layout.BASIC)

    def pixels(character: str) -> bytes:
        return bytes(unshaped.getmask(character))

    box = pixels(_NEVER_A_CHARACTER)
    return {character for character in set(text) - {" "} if pixels(character) == box}


def _needs_shaping(character: str) -> bool:
    """Without Raqm, Pillow would leave Arabic unjoined, Hebrew backwards and Hindi misspelt."""
    return character.isalpha() and unicodedata.east_asian_width(character) not in ("W", "F")


def _system_font(characters: set[str], language: str, face: Face) -> FreeTypeFont | None:
    charset = " ".join(f"{ord(character):x}" for character in sorted(characters))
    pattern = f"{face.pattern}:lang={language.lower()}:charset={charset}"
    try:
        match = subprocess.run(
            ["fc-match", "--format=%{index} %{file}", pattern],
            capture_output=True,
            text=True,
            check=True,
            timeout=10,
        )
        index, _, file = match.stdout.partition(" ")
        return ImageFont.truetype(file, _PROBE_SIZE, index=int(index))
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
