"""A date and time as a person types it. The zone of this machine never comes into it."""

import datetime
import re
from functools import lru_cache
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator

from sayonce.domain.day import Order, parse_loosely, read_day

NOON = datetime.time(12)  # for a day alone, since it is that same day nearly everywhere
_LONGEST = 100
_ZONE = r"(?P<offset>Z|[+-]\d\d(?::?\d\d)?)|(?P<zone>UTC|GMT|[A-Z]+/[\w/+-]+)"
_AFTER_THE_DAY = re.compile(
    r"(?:[, ]+(?:at |um |à |@ ?|- )?|(?<=\d)T)(?=\d\d?(?:[:h]\d\d| ?[ap]\.?m\b))"
    # A zone alone. The end of 17-05-2030 is no offset.
    rf"|(?<=\d)(?: |(?!-\d+$))(?=(?:{_ZONE})$)",
    re.IGNORECASE,
)
_TIME = re.compile(
    r"(?:(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?"
    rf" ?(?P<half>[AP]M\b)?)? ?(?:{_ZONE})?",
    re.IGNORECASE,
)
_UNCLEAR_ZONE = re.compile(r"\b(?:[ECMP]T|[CI]ST)\b", re.IGNORECASE)  # each has several offsets

ZoneName = Annotated[str, AfterValidator(lambda name: name and read_zone(name).key)]


def read_moment(
    text: str, order: Order | None = None, usual: datetime.time = NOON
) -> datetime.datetime:
    """Naive if the text names no zone. `usual` is the time of a day that has none."""
    day_text, time_text = split_moment(text)
    try:
        if (day := read_day(day_text, order)) is None:
            raise ValueError("give a day, a month and a year, as in 2030-05-17 09:00 Europe/Berlin")
        moment = datetime.datetime.combine(day, _read_time(time_text, usual))
    except ValueError as error:
        raise ValueError(f"{text[:_LONGEST]!r} is not a time: {error}") from None
    return in_zone(moment, moment.tzinfo) if moment.tzinfo else moment


def split_moment(text: str) -> tuple[str, str]:
    """The day, and the time and zone after it."""
    text = " ".join(text.split())[:_LONGEST]
    found = _AFTER_THE_DAY.search(text)
    return (text[: found.start()], text[found.end() :]) if found else (text, "")


@lru_cache(maxsize=2000)
def _read_time(text: str, usual: datetime.time) -> datetime.time:
    text = re.sub(r"(?<=\d)h(?=\d)", ":", re.sub(r"[()]| Uhr", "", text))
    if not (typed := _TIME.fullmatch(text)):
        return _read_time_loosely(text)
    time = usual
    if typed["hour"]:
        hour, minute, second = (int(typed[part] or 0) for part in ("hour", "minute", "second"))
        if typed["half"]:
            hour = hour % 12 + 12 * (typed["half"].upper() == "PM")
        time = datetime.time(hour, minute, second)
    if typed["offset"]:
        return datetime.time.fromisoformat(time.isoformat() + typed["offset"].upper())
    return time.replace(tzinfo=read_zone(typed["zone"])) if typed["zone"] else time


def _read_time_loosely(text: str) -> datetime.time:
    if unclear := _UNCLEAR_ZONE.search(text):
        raise ValueError(f"{unclear[0]} is an unclear zone; give one such as America/New_York")
    moment = parse_loosely(f"1 January 2000 {text}")
    if moment is None or moment.date() != datetime.date(2000, 1, 1):
        raise ValueError("give the time of day as in 14:30, 14:30+02:00 or 14:30 Europe/Berlin")
    return moment.timetz()


def read_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name if "/" in name else name.upper())
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(
            f"{name!r} is not a time zone; give one such as Europe/Berlin or UTC"
        ) from None


def in_zone(moment: datetime.datetime, zone: datetime.tzinfo) -> datetime.datetime:
    first, second = (moment.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    if first.utcoffset() != second.utcoffset():
        raise ValueError(
            f"the clocks in {zone} skip or repeat {moment:%Y-%m-%d %H:%M}; "
            f"give an offset, as in {first.isoformat(timespec='minutes')}"
        )
    return first


def now() -> datetime.datetime:
    """To the second, as destinations store it."""
    return datetime.datetime.now(datetime.UTC).replace(microsecond=0)
