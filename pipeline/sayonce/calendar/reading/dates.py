"""Reads a column of dates. Whether the day or the month comes first is never guessed."""

import datetime
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, Literal, get_args

from sayonce.domain.moment import read_moment
from sayonce.errors import SayonceError

Order = Literal["dmy", "mdy", "ymd"]

_FIRST = {"dmy": "day", "mdy": "month", "ymd": "year"}
_LANGUAGES = ["en", "de", "fr", "es", "it", "pt", "nl", "sv", "da", "nb", "pl"]
_LONGEST = 80
_WEEKDAY = r"(?:[^\W\d]+\.?,? )?"
_FIGURES = re.compile(
    rf"{_WEEKDAY}(\d{{1,4}}) ?[-/.年 ] ?(\d\d?) ?[-/.月 ] ?(\d{{1,4}})[.日]?(?: \(?[^\W\d]+\)?)?"
)
_COMPACT = re.compile(r"(20\d\d)(\d\d)(\d\d)")
_SERIAL = re.compile(r"[3-7]\d{4}(?:[.,]\d+)?")
_SERIAL_EPOCH = datetime.datetime(1899, 12, 30)
_TIME = re.compile(
    r"(?:,? (?:at |um |à |@ ?|- )?|(?<=\d)T)(\d\d?(?:[:h]\d\d|(?= ?[ap]\.?m\b)).*)", re.IGNORECASE
)
# 9:00-10:00 is no offset, ET has two, and IST is three zones.
_UNCLEAR_TIME = re.compile(r"^\d\d?:\d\d ?(?:[AaPp][Mm])? ?- ?\d|\b(?:[ECMP]T|IST)\b")
_RANGE = re.compile(r"→|->|\d ?[–—] ?\d| [–—] | - .*\d{4}| to ")


def settle_order(cells: Mapping[int, str], needed: Iterable[int], file: str) -> Order:
    """The order that suits all of the column, by row number. Only the needed rows must be sure."""
    orders = set(get_args(Order))
    witness = 0
    for number, text in cells.items():
        if not (possible := set(_readings(text))) or orders <= possible:
            continue
        if not orders & possible:
            raise SayonceError(
                f"{file} mixes two orders of date: row {witness} has {cells[witness]}, and row "
                f"{number} has {text}. Correct one, or pass --date-order dmy or --date-order mdy."
            )
        orders, witness = orders & possible, number
    for number in needed:
        readings = {o: day for o, day in _readings(cells[number]).items() if o in orders}
        if len(set(readings.values())) > 1:
            which = " or the ".join(_FIRST[order] for order in readings)
            flags = ", or ".join(
                f"--date-order {order} for {day.day} {day:%B %Y}" for order, day in readings.items()
            )
            raise SayonceError(
                f"The dates in {file} are ambiguous: does the {which} come first in "
                f"{cells[number]} (row {number})? Pass {flags}."
            )
    return next(order for order in get_args(Order) if order in orders)  # type: ignore[no-any-return]


def read_date(text: str, order: Order, usual: datetime.time) -> datetime.datetime:
    """Naive if it names no zone. `usual` is the time of a day that has none."""
    if _RANGE.search(text := text[:_LONGEST]):
        raise ValueError(f"{text!r} is a range of dates; give one day")
    day_text, time_text = _split(text)
    if _SERIAL.fullmatch(day_text):
        minutes = round(float(day_text.replace(",", ".")) * 24 * 60)
        serial = _SERIAL_EPOCH + datetime.timedelta(minutes=minutes)
        day, usual = serial.date(), serial.time() if minutes % (24 * 60) else usual
    elif found := _day(day_text, order):
        day = found
    else:
        raise ValueError(f"{text!r} is not a day, a month and a year, as in 2030-05-17")
    if not 1990 <= day.year <= 2200:
        raise ValueError(f"{text!r} is in the year {day.year}")
    if not time_text:
        return datetime.datetime.combine(day, usual)
    if _UNCLEAR_TIME.search(time_text) and f"T{time_text}" not in text:
        raise ValueError(
            f"{time_text!r} is a range, or in an unclear zone; give one time, with a zone such as "
            "America/New_York or with `timezone` under [calendar]"
        )
    if (time := _time(time_text)) is None:
        raise ValueError(f"{time_text!r} is not a time, as in 14:30")
    return datetime.datetime.combine(day, time)


def read_lone_date(text: str) -> str:
    """A brief's date, in the form that `publish_at` takes. No column can settle its order."""
    if re.match(r"\s*\d{4}[-/]\d", text):
        return text
    readings = _readings(text)
    if len(days := sorted(set(readings.values()))) > 1:
        raise ValueError(f"{text!r} is ambiguous; write {' or '.join(map(str, days))}")
    moment = read_date(text, next(iter(readings), "dmy"), datetime.time())
    return moment.isoformat() if _split(text)[1] else moment.date().isoformat()


def _split(text: str) -> tuple[str, str]:
    text = " ".join(text[:_LONGEST].split())
    time = _TIME.search(text)
    return (text[: time.start()], time[1]) if time else (text, "")


def _figures(text: str) -> tuple[str, ...]:
    match = _COMPACT.fullmatch(text) or _FIGURES.fullmatch(text)
    return match.groups() if match else ()


def _readings(text: str) -> dict[Order, datetime.date]:
    """Each order in which a date in figures is a real one. Nothing for one that leaves no doubt."""
    figures = _figures(_split(text)[0])
    if not figures or len(figures[0]) == 4:
        return {}
    days = {order: _in_order(figures, order) for order in get_args(Order)}
    # Few write 27/04/13 with the year first, so that counts only if it gives a year at hand.
    if days["ymd"] and abs(days["ymd"].year - datetime.date.today().year) > 1:
        del days["ymd"]
    return {order: day for order, day in days.items() if day}


def _in_order(figures: tuple[str, ...], order: Order) -> datetime.date | None:
    year, month, day = (figures[order.index(part)] for part in "ymd")
    with suppress(ValueError):
        if len(year) in (2, 4):
            return datetime.date(int(year) + 2000 * (len(year) == 2), int(month), int(day))
    return None


@cache
def _day(text: str, order: Order) -> datetime.date | None:
    if figures := _figures(text):
        return _in_order(figures, "ymd" if len(figures[0]) == 4 else order)
    # A month's name, a day and a year. dateparser would take the 16 of "May 14-16" for a year.
    is_spelt = any(map(str.isalpha, text)) and len(re.findall(r"\d+", text)) == 2
    moment = _parse(text) if is_spelt and not re.search(r"\d[-/]\d", text) else None
    return moment.date() if moment else None


@cache
def _time(text: str) -> datetime.time | None:
    text = re.sub(r"(?<=\d)h(?=\d)", ":", re.sub(r"[()]| Uhr", "", text))
    try:
        return read_moment(f"2000-01-01 {text}").timetz()
    except ValueError:
        moment = _parse(f"1 January 2000 {text}")
    return moment.timetz() if moment and moment.date() == datetime.date(2000, 1, 1) else None


def _parse(text: str) -> datetime.datetime | None:
    moment: datetime.datetime | None = _parser().get_date_data(text).date_obj
    return moment


@cache
def _parser() -> Any:
    from dateparser.date import DateDataParser

    strict = {"REQUIRE_PARTS": ["day", "month", "year"], "PARSERS": ["absolute-time"]}
    return DateDataParser(languages=_LANGUAGES, try_previous_locales=False, settings=strict)
