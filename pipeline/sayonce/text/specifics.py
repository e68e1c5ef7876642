"""The parts of a sentence that code can check against a passage: figures, quotations, names."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from sayonce.text.words import stems, words_of

_DIGITS = re.compile(r"\d{1,3}(?:[\xa0\u202f]\d{3})+|\d+(?:[.,]\d+)*")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[,.\xa0\u202f]\d{3})+")
_ISO_MONTH = re.compile(r"\b\d{4}-(0[1-9]|1[0-2])\b")
_QUOTATION = re.compile(r'"([^"]+)"|“([^”]+)”|«([^»]+)»|„([^“”]+)[“”]')
_FEWEST_QUOTED_WORDS = 3
# A capital that the sentence's start does not explain, or one inside a word.
_NAME = re.compile(r"(?:(?<=[\w,;)] )|(?<=\())[A-Z]\w+|\b[^\W\d]+[A-Z]\w*")
_MONTHS = re.findall(
    r"\w+", "January February March April May June July August September October November December"
)
_COUNTS = re.findall(
    r"\w+",
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
    ninety hundred thousand""",
)
_VALUES = dict(zip(_COUNTS, map(str, [*range(20), *range(20, 101, 10), 1000]), strict=True)) | {
    scale: scale for scale in ("million", "billion", "trillion")
}
_EVERYDAY = frozenset(_COUNTS[:11])  # as in "two ways to do it"


@dataclass(frozen=True)
class Specifics:
    figures: tuple[str, ...]
    quotations: tuple[str, ...]
    names: tuple[str, ...]
    """In English only: German gives every noun a capital, and a translation respells a name."""

    @classmethod
    def of(cls, sentence: str, english: bool) -> Self:
        spelt = [word for word in words_of(sentence) if word in _VALUES and word != "one"]
        quoted = ("".join(groups) for groups in _QUOTATION.findall(sentence))
        return cls(
            figures=(*_DIGITS.findall(sentence), *spelt),
            quotations=tuple(q for q in quoted if len(words_of(q)) >= _FEWEST_QUOTED_WORDS),
            names=tuple(_NAME.findall(sentence)) if english else (),
        )

    def beyond(self, text: str) -> Self:
        """Those that the text does not have."""
        values, known, wording = _contents(text)
        return type(self)(
            figures=tuple(figure for figure in self.figures if _value(figure) not in values),
            quotations=tuple(q for q in self.quotations if _wording(q) not in wording),
            names=tuple(name for name in self.names if not stems(name) <= known),
        )

    @property
    def first(self) -> str:
        """One of them in words, or nothing if there are none."""
        kinds = {"figure": self.figures, "quotation": self.quotations, "name": self.names}
        return next((f"the {kind} “{found[0]}”" for kind, found in kinds.items() if found), "")

    @property
    def exact(self) -> bool:
        """Whether there is a figure or a quotation, which no reader takes for common knowledge."""
        return bool(set(self.figures) - _EVERYDAY or self.quotations)


def without_quotations(text: str) -> str:
    """The text at the same length, with what it quotes blanked out."""
    return _QUOTATION.sub(lambda quotation: " " * len(quotation[0]), text)


@lru_cache(maxsize=5000)
def _contents(text: str) -> tuple[set[str], set[str], str]:
    figures = [*_DIGITS.findall(text), *(word for word in words_of(text) if word in _VALUES)]
    months = " ".join(_MONTHS[int(month) - 1] for month in _ISO_MONTH.findall(text))
    # A tool's result names things as in city_population, and a page as in Debian's.
    names = " ".join([text, re.sub("[_'’]", " ", text), months])
    return set(map(_value, figures)), stems(names), _wording(text)


def _value(figure: str) -> str:
    """One spelling for 1,200, 1200 and 1.200, and for 07 and seven."""
    if _GROUPED.fullmatch(figure):
        return re.sub(r"\D", "", figure)
    figure = re.sub(r",(?=\d{3}[,.])", "", figure).replace(",", ".")
    return _VALUES.get(figure) or re.sub(r"^0+(?=\d)|(?<=\d)\.0+$", "", figure)


def _wording(text: str) -> str:
    return " ".join(["", *words_of(text.replace("’", "'")), ""])
