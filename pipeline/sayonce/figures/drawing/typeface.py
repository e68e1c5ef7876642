"""Finding a font that can draw a given text."""

import subprocess
import unicodedata
from pathlib import Path
from typing import NamedTuple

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


def font_for(text: str, language: str, face: Face = DISPLAY) -> FreeTypeFont | None:
    """Our own font, or else one of the system's. None if neither draws all of `text` rightly."""
    bundled = ImageFont.truetype(_FONTS / face.file, _PROBE_SIZE)
    lacking = _lacking(bundled, text)
    if not lacking:
        return bundled
    if any(map(_needs_shaping, lacking)) and not features.check("raqm"):
        return None
    system = _system_font(text, language, face)
    return system if system and not _lacking(system, text) else None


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


def _system_font(text: str, language: str, face: Face) -> FreeTypeFont | None:
    charset = " ".join(f"{ord(character):x}" for character in sorted(set(text)))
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
