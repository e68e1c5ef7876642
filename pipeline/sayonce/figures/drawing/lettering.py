"""Putting text on a picture."""

import re
import unicodedata
from typing import Literal

from PIL import Image, ImageDraw, ImageFont

from sayonce.figures.drawing.typesetting import Setting

_MAX_CHARACTERS = 320
_EMOJI = re.compile("[\u2600-\u27bf\u2b00-\u2bff\ufe0f\U0001f000-\U0001faff]\u200d?")
_JOINERS = "\u200c\u200d"

Align = Literal["l", "m", "r"]
_SHARE_LEFT = {"l": 0, "m": 0.5, "r": 1}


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
    backwards = is_right_to_left(" ".join(setting.lines))
    pen, font = ImageDraw.Draw(image), setting.font
    for number, line in enumerate(reversed(setting.lines)):
        left = x - font.getlength(line) * _SHARE_LEFT[align]
        for run, face in font.runs(line)[:: -1 if backwards else 1]:
            wanted = "rtl" if backwards and face is font.main else "ltr"
            direction = wanted if face.layout_engine == ImageFont.Layout.RAQM else None
            place = left, last_baseline - number * setting.leading
            pen.text(place, run, ink, face, anchor="ls", direction=direction)
            left += face.getlength(run)


def is_right_to_left(text: str) -> bool:
    """By its first word or by most words. By letters, one Latin name could outweigh the rest."""
    initials = re.findall(r"(?<!\S)[^\w\s]*([^\W\d])", text)
    backwards = [unicodedata.bidirectional(initial) in ("R", "AL") for initial in initials]
    return any(backwards[:1]) or 2 * sum(backwards) > len(backwards)
