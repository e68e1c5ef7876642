"""A day as a person types it. Whether the day or the month comes first is never guessed."""

import datetime
import re
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any, Literal, get_args

Order = Literal["dmy", "mdy", "ymd"]
ORDERS: tuple[Order, ...] = get_args(Order)

_LANGUAGES = ["en", "de", "fr", "es", "it", "pt", "nl", "sv", "da", "nb", "pl"]
_WEEKDAY = r"(?:[^\W\d]+\.?,? )?"
_FIGURES = re.compile(
    rf"{_WEEKDAY}(\d{{1,4}}) ?[-/.年 ] ?(\d\d?) ?[-/.月 ] ?(\d{{1,4}})[.日]?(?: \(?[^\W\d]+\)?)?"
)
_COMPACT = re.compile(r"(20\d\d)(\d\d)(\d\d)")
_ENGLISH = ("%B %d %Y", "%d %B %Y", "%b %d %Y", "%d %b %Y")


@lru_cache(maxsize=20_000)
def read_day(text: str, order: Order | None = None) -> datetime.date | None:
    """Without an order, figures have to leave no doubt."""
    if not _figures(text):
        return _spelt(text)
    days = sorted({day for each, day in readings(text).items() if order in (None, each)})
    if len(days) > 1:
        raise ValueError(f"it is ambiguous; write {' or '.join(map(str, days))}")
    return days[0] if days else None


def readings(text: str) -> dict[Order, datetime.date]:
    """What a day in figures is by each order that gives a real one."""
    days: dict[Order, datetime.date] = {}
    for order in ORDERS if (figures := _figures(text)) else ():
        places = "ymd" if len(figures[0]) == 4 else order
        year, month, day = (figures[places.index(part)] for part in "ymd")
        with suppress(ValueError):
            if len(year) in (2, 4):
                century = 2000 * (len(year) == 2)
                days[order] = datetime.date(century + int(year), int(month), int(day))
    return days


def parse_loosely(text: str) -> datetime.datetime | None:
    moment: datetime.datetime | None = _dateparser().get_date_data(text).date_obj
    return moment


def _figures(text: str) -> tuple[str, ...]:
    match = _COMPACT.fullmatch(text) or _FIGURES.fullmatch(text)
    return match.groups() if match else ()


def _spelt(text: str) -> datetime.date | None:
    """A month's name, a day and a year."""
    words = " ".join(re.findall(r"\w+", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", text)))
    for form in _ENGLISH:  # dateparser takes a second to load
        with suppress(ValueError):
            return datetime.datetime.strptime(words, form).date()
    # It would take the 16 of "May 14-16" for a year.
    is_whole = len(re.findall(r"\d+", text)) == 2 and not re.search(r"\d[-/]\d", text)
    moment = parse_loosely(text) if is_whole and any(map(str.isalpha, text)) else None
    return moment.date() if moment else None


@cache
def _dateparser() -> Any:
    from dateparser.date import DateDataParser

    strict = {"REQUIRE_PARTS": ["day", "month", "year"], "PARSERS": ["absolute-time"]}
    return DateDataParser(languages=_LANGUAGES, try_previous_locales=False, settings=strict)
