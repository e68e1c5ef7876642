"""Reads the figures in a text, so that two spellings of one value agree."""

import re
from decimal import Decimal
from math import prod
from typing import NamedTuple

_WORDS = re.findall(
    r"\w+",
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
    ninety""",
)
_COUNTS = dict(zip(_WORDS, [*range(20), *range(20, 100, 10)], strict=True))
_SCALES = {
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
_SCALE = rf"(?:{'|'.join(_SCALES)})\b"
_COMPOUND = f"(?:{'|'.join(_WORDS[20:])})[- ](?:{'|'.join(_WORDS[1:10])})"
_FIGURE = re.compile(
    r"(?:(?P<minus>(?<![^\s(])[-−](?=\d)|\bminus )?"
    r"(?:(?P<digits>\d{1,3}(?:[\xa0\u202f]\d{3})+|\d+(?:[.,]\d+)*)"
    rf"|\b(?P<words>{_COMPOUND}|{'|'.join(_WORDS)})\b)"
    rf"|\b(?={_SCALE}))(?P<scales>(?: ?{_SCALE})*)",
    re.IGNORECASE,
)


class Figure(NamedTuple):
    text: str
    values: frozenset[Decimal | str]
    """Two where the language leaves 1.200 in doubt. A version such as 3.7.0 stays text."""

    @property
    def is_everyday(self) -> bool:
        """As in "two ways to do it"."""
        return self.text.casefold() in _WORDS[:11]


def figures_in(text: str, english: bool) -> list[Figure]:
    return [Figure(match[0], _values(match, english)) for match in _FIGURE.finditer(text)]


def _values(match: re.Match[str], english: bool) -> frozenset[Decimal | str]:
    scale = prod(_SCALES[word] for word in match["scales"].lower().split())
    scale *= -1 if match["minus"] else 1
    if not (digits := match["digits"]):
        words = re.findall(r"\w+", (match["words"] or "one").lower())
        return frozenset({Decimal(sum(map(_COUNTS.__getitem__, words)) * scale)})
    digits = re.sub(r"\s", "", digits)
    readings = (
        Decimal(digits.replace(group, "").replace(point, ".")) * scale
        for group, point in ([(",", ".")] if english else [(",", "."), (".", ",")])
        if re.fullmatch(rf"(?:[1-9]\d{{0,2}}(?:\{group}\d{{3}})+|\d+)(?:\{point}\d+)?", digits)
    )
    return frozenset(readings) or frozenset({digits})
