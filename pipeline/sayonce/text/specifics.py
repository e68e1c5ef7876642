"""The parts of a sentence that code can check against a passage: figures, quotations, names."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

from sayonce.text.figures import Figure, figures_in
from sayonce.text.words import stems, words_of

_ISO_MONTH = re.compile(r"\b\d{4}-(0[1-9]|1[0-2])\b")
_QUOTATION = re.compile(r'"([^"]+)"|“([^”]+)”|«([^»]+)»|„([^“”]+)[“”]')
_FEWEST_QUOTED_WORDS = 3
# A capital that the sentence's start does not explain, or one inside a word.
_NAME = re.compile(r"(?:(?<=[\w,;)] )|(?<=\())[A-Z]\w+|\b[^\W\d]+[A-Z]\w*")
_MONTHS = re.findall(
    r"\w+", "January February March April May June July August September October November December"
)


@dataclass(frozen=True)
class Specifics:
    english: bool
    figures: tuple[Figure, ...]
    quotations: tuple[str, ...]
    names: tuple[str, ...]
    """In English only: German gives every noun a capital, and a translation respells a name."""

    @classmethod
    def of(cls, sentence: str, english: bool) -> Self:
        quoted = ("".join(groups) for groups in _QUOTATION.findall(sentence))
        return cls(
            english,
            figures=tuple(f for f in figures_in(sentence, english) if f.text.casefold() != "one"),
            quotations=tuple(q for q in quoted if len(words_of(q)) >= _FEWEST_QUOTED_WORDS),
            names=tuple(_NAME.findall(sentence)) if english else (),
        )

    def beyond(self, text: str) -> Self:
        """Those that the text does not have."""
        values, known, wording = _contents(text, self.english)
        return replace(
            self,
            figures=tuple(figure for figure in self.figures if not figure.values & values),
            quotations=tuple(q for q in self.quotations if _wording(q) not in wording),
            names=tuple(name for name in self.names if not stems(name) <= known),
        )

    @property
    def first(self) -> str:
        """One of them in words, or nothing if there are none."""
        figures = tuple(figure.text for figure in self.figures)
        kinds = {"figure": figures, "quotation": self.quotations, "name": self.names}
        return next((f"the {kind} “{found[0]}”" for kind, found in kinds.items() if found), "")

    @property
    def exact(self) -> bool:
        """Whether there is a figure or a quotation, which no reader takes for common knowledge."""
        return bool(self.quotations) or not all(figure.is_everyday for figure in self.figures)


def without_quotations(text: str) -> str:
    """The text at the same length, with what it quotes blanked out."""
    return _QUOTATION.sub(lambda quotation: " " * len(quotation[0]), text)


@lru_cache(maxsize=5000)
def _contents(text: str, english: bool) -> tuple[set[object], set[str], str]:
    months = " ".join(_MONTHS[int(month) - 1] for month in _ISO_MONTH.findall(text))
    # A tool's result names things as in city_population, and a page as in Debian's.
    names = " ".join([text, re.sub("[_'’]", " ", text), months])
    values: set[object] = {value for figure in figures_in(text, english) for value in figure.values}
    return values, stems(names), _wording(text)


def _wording(text: str) -> str:
    return " ".join(["", *words_of(text.replace("’", "'")), ""])
