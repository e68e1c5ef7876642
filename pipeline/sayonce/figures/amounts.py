"""The number in a text such as "$1,200 a year", and what it counts."""

import re
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.numbers import NumberFormatError, parse_decimal

NUMBER = re.compile(r"\d+(?:[.,\u00a0\u202f]\d+)*")


class Amount(NamedTuple):
    value: float
    unit: str


def amount_in(text: str, language: str) -> Amount | None:
    """None for anything that a bar cannot show: no number, a range, or one below zero."""
    if len(numbers := NUMBER.findall(text)) != 1 or re.search(r"[-−–]\W?\d", text):
        return None
    try:
        value = parse_decimal(numbers[0], Locale.parse(language, sep="-"))
    except (NumberFormatError, UnknownLocaleError, ValueError):
        return None
    unit = "".join(NUMBER.sub("", text).casefold().split())
    return Amount(float(value), re.sub(r"(?<=\w\w)s$", "", unit))
