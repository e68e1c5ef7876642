"""The palette and motifs that all the drawn figures of one article share."""

from dataclasses import dataclass
from random import Random
from typing import Self

from sayonce.figures.drawing.artwork import STYLES, Style
from sayonce.figures.drawing.palette import PALETTES, Palette, house_palette
from sayonce.settings import Colours


@dataclass(frozen=True)
class Look:
    palette: Palette
    style: Style
    language: str

    @classmethod
    def of(cls, topic: str, language: str, colours: Colours | None = None) -> Self:
        """The same for the same topic, so that a figure made again still matches the rest."""
        dice = Random(topic.encode(errors="replace"))
        palette, style = dice.choice(PALETTES), dice.choice(STYLES)
        return cls(house_palette(colours) if colours else palette, style, language)
