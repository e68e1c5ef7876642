"""Fills in the calculations and dates that a writer marks inside a sentence, as in Toolformer."""

import datetime
import re
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.dates import format_date
from babel.numbers import format_decimal, get_decimal_symbol
from dateutil.relativedelta import relativedelta

from sayonce.domain.evidence import Passage
from sayonce.research.tools.calculator import as_passage, calculate
from sayonce.research.tools.tool import ToolError
from sayonce.text.document import Block, Document
from sayonce.text.sentences import CODE, without

# A model may add a result of its own after an arrow. It is thrown away.
_CALL = re.compile(
    rf"{CODE}|\\?\[(?P<tool>Calculator|Date)\((?P<input>[^\[\]\n]*?)\)"
    r"\s*(?:(?:->|→|=)[^\[\]\n]*)?\\?\](?!\()",
    re.IGNORECASE,
)
_DATE = re.compile(r"(?:today|(\d{4}-\d\d-\d\d))?\s*(?:([+-])\s*(\d+)\s*(day|week|month|year)s?)?")
_LITERAL_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_GROUPED_OR_DECIMAL = re.compile(r"(?<![\d.,])[1-9]\d{0,2}[.,]\d{3}(?!\d)")
_FAILED = "\0"


class Filled(NamedTuple):
    text: str
    passages: tuple[Passage, ...]
    """One for each result, to show that the figure was worked out."""


def fill_calls(markdown: str, today: datetime.date, language: str = "en") -> Filled:
    """A sentence whose call cannot be worked out is cut, since it would state nothing."""
    if not any(match["tool"] for match in _CALL.finditer(markdown)):
        return Filled(markdown, ())
    filler = _Filler(today, _locale(language))
    document = Document.parse(markdown, language)
    blocks = (filler.fill(block, document) for block in document.blocks)
    text = "".join(block.source for block in blocks if block)
    return Filled(text, tuple(dict.fromkeys(filler.passages)))


@dataclass
class _Filler:
    today: datetime.date
    locale: Locale
    passages: list[Passage] = field(default_factory=list)

    def fill(self, block: Block, document: Document) -> Block | None:
        if block.kind in ("code", "front_matter"):
            return block
        block = replace(block, text=_CALL.sub(self._result, block.text))
        if _FAILED not in block.text:
            return block
        if not block.is_prose:  # a table keeps its shape
            return replace(block, text=block.text.replace(_FAILED, "–"))
        sentences = document.split(block)
        kept = without(sentences, {sentence for sentence in sentences if _FAILED in sentence})
        return replace(block, text=" ".join(kept)) if kept else None

    def _result(self, call: re.Match[str]) -> str:
        if not call["tool"]:
            return call[0]
        given = call["input"].replace("\\", "").strip(" \"'")
        try:
            result = self._date(given) if call["tool"].lower() == "date" else self._number(given)
        except (ToolError, ValueError, ArithmeticError):
            return _FAILED
        if not _LITERAL_DATE.fullmatch(given):  # nothing was worked out, so nothing vouches for it
            self.passages.append(as_passage(given or "today", result))
        return result

    def _number(self, expression: str) -> str:
        if get_decimal_symbol(self.locale) == ",":
            if _GROUPED_OR_DECIMAL.search(expression):  # the model may mean either
                raise ValueError(expression)
            expression = re.sub(r"(?<=\d),(?=\d)", ".", expression)
        value = calculate(expression)
        places = max(2, 1 - value.adjusted())  # a small value keeps two digits of its own
        rounded = value.quantize(Decimal(1).scaleb(-places), "ROUND_HALF_UP")
        return format_decimal(
            rounded.normalize(),
            locale=self.locale,
            decimal_quantization=False,
            group_separator=abs(value) >= 10_000,  # a year has none
        )

    def _date(self, given: str) -> str:
        if (match := _DATE.fullmatch(given.lower())) is None:
            raise ValueError(given)
        start, sign, amount, unit = match.groups()
        date = datetime.date.fromisoformat(start) if start else self.today
        if unit:
            date += relativedelta(**{f"{unit}s": int(sign + amount)})  # type: ignore[arg-type]
        return format_date(date, "long", self.locale)


def _locale(language: str) -> Locale:
    try:
        return Locale.parse(language, sep="-")
    except (UnknownLocaleError, ValueError):
        return Locale("en")
