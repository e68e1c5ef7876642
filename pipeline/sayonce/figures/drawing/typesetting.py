"""Fitting a text into a box: the largest type that fits, in lines of even length."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

from sayonce.figures.drawing.typeface import Font

_SIZES = (132, 116, 104, 94, 86, 78, 72, 66, 60, 54, 48, 44, 40, 36, 32, 28, 24, 20, 16, 12)
# A word is split only if it would not fit whole at this size.
_SPLITTING_SIZE = 44
_CJK = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
# After a space or a hyphen, or between ideographs, but never so as to strand punctuation.
_BREAK = re.compile(
    rf"(?<= )(?![:;!?»–—])(?<!« )|(?<=\w[-/–—])(?=\w\w\w)"
    rf"|(?<=[{_CJK}])(?<![「『（《])(?=[^ 、。，．：；！？」』）》ー])"
    r"|(?<=[\u0e01-\u0e3a\u0e47-\u0e4e])(?=[\u0e40-\u0e44])"  # a vowel that opens a Thai syllable
)
_SUBTITLE = re.compile(r"(?<=[:?]) (?=\w)| (?=\([^()]{12,}\)$)")
_SOFT_HYPHEN = "\u00ad"
_END_OF_CYRILLIC = "\u0530"
_CLAUSE_ENDS = tuple(":?!.–—：？！。、，")


class Setting(NamedTuple):
    font: Font
    lines: tuple[str, ...]
    leading: float

    @property
    def height(self) -> float:
        """As the eye sees it: from the top of the capitals to the last baseline."""
        return 0.72 * self.font.size + self.leading * (len(self.lines) - 1)


class _Breaking(NamedTuple):
    """One way to break a text. Of two, the lesser is the better."""

    line_count: int
    cost: float
    lines: tuple[str, ...]


def set_text(text: str, font: Font, width: int, height: int, largest: int = _SIZES[0]) -> Setting:
    parts = [_BREAK.split(part) for part in _SUBTITLE.split(text, maxsplit=1)]
    for size in (size for size in _SIZES if size <= largest):
        sized = font.sized(size)
        too_wide = {w for words in parts for w in words if sized.getlength(w.strip()) > width}
        if too_wide and size > min(_SPLITTING_SIZE, 0.7 * largest):
            continue
        lines: list[str] = []
        for words in parts:
            pieces = [piece for w in words for piece in (_letters(w) if w in too_wide else [w])]
            lines += _balance(pieces, sized, width)
        leading = size * _line_spacing(text)
        if len(lines) * leading <= height:
            break
    return Setting(sized, tuple(lines), leading)


def _line_spacing(text: str) -> float:
    """Accents need more air than plain Latin, and stacked vowels and ideographs more again."""
    furthest = max(filter(str.isalpha, text), default="a")
    return 1.14 if furthest.isascii() else 1.22 if furthest < _END_OF_CYRILLIC else 1.36


def _letters(word: str) -> list[str]:
    """Each with its combining marks, and with a soft hyphen in scripts that use hyphens."""
    letters: list[str] = []
    for character in word:
        if letters and (character == " " or unicodedata.category(character).startswith("M")):
            letters[-1] += character
        else:
            letters.append(character)
    hyphen = _SOFT_HYPHEN if word.lower() != word.upper() else ""
    return [letter + hyphen for letter in letters[:-1]] + letters[-1:]


def _balance(pieces: list[str], font: Font, width: int) -> tuple[str, ...]:
    """The fewest lines, broken where they are most even and read best."""
    measure = cache(font.getlength)

    @cache
    def best_from(start: int) -> _Breaking:
        if start == len(pieces):
            return _Breaking(0, 0, ())
        options: list[_Breaking] = []
        for end in range(start + 1, len(pieces) + 1):
            line = _join(pieces[start:end])
            slack = 1 - measure(line) / width
            if slack < 0 and options:
                break
            count, cost, rest = best_from(end)
            cost += slack**2 + (_awkwardness(line) if rest else 0)
            options.append(_Breaking(count + 1, cost, (line, *rest)))
        return min(options)

    # From the end backwards, so that the recursion stays shallow.
    for start in reversed(range(len(pieces))):
        best_from(start)
    return best_from(0).lines


def _join(pieces: list[str]) -> str:
    line = "".join(pieces).strip()
    return line.replace(_SOFT_HYPHEN, "") + ("-" if line.endswith(_SOFT_HYPHEN) else "")


def _awkwardness(line: str) -> float:
    """A line ends best with a clause, and worst on a little word such as "a" or "to"."""
    if line.endswith(_CLAUSE_ENDS):
        return -0.3
    return 0.1 if len(line.rpartition(" ")[2]) <= 2 else 0
