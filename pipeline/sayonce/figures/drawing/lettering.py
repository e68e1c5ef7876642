"""Putting text on a picture."""

import re
import unicodedata
from typing import Literal

from PIL import Image, ImageDraw

from sayonce.figures.drawing.typesetting import Setting

_MAX_CHARACTERS = 320
_EMOJI = re.compile("[\u2600-\u27bf\u2b00-\u2bff\ufe0f\U0001f000-\U0001faff]\u200d?")
_JOINERS = "\u200c\u200d"

Align = Literal["l", "m", "r"]


def drawable(text: str) -> str:
    """One line, without emoji or invisible characters, which are not worth losing the text for."""
    spaced = " ".join(_EMOJI.sub("", unicodedata.normalize("NFC", text)).split())
    visible = "".join(c for c in spaced if c.isprintable() or c in _JOINERS)
    curled = re.sub(r"(?<=\w)'(?=\w)", "’", " ".join(visible.split()))
    return shorten(curled, _MAX_CHARACTERS)


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, cut between words unless that would lose half of them."""
    if len(text) <= limit:
        return text
    whole_words = text[:limit].rpartition(" ")[0]
    kept = whole_words if len(whole_words) > limit // 2 else text[: limit - 1]
    return kept.rstrip(" ,;:") + "…"


def letter(
    image: Image.Image, setting: Setting, x: float, middle: float, ink: str, align: Align
) -> None:
    """The lines of a setting, centred on the height `middle`."""
    last_baseline = middle + setting.height / 2
    direction = "rtl" if is_right_to_left("".join(setting.lines)) else None
    for number, line in enumerate(reversed(setting.lines)):
        ImageDraw.Draw(image).text(
            (x, last_baseline - number * setting.leading),
            line,
            fill=ink,
            font=setting.font,
            anchor=f"{align}s",
            direction=direction,
        )


def is_right_to_left(text: str) -> bool:
    directions = [unicodedata.bidirectional(character) for character in text if character.isalpha()]
    return directions.count("R") + directions.count("AL") > directions.count("L")
