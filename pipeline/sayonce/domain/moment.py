"""A date and time as a person types it. The zone of this machine never comes into it."""

import datetime
import re
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_TYPED = re.compile(
    r"(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)"
    r"(?:[T\s,]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?"
    r"\s*(?P<half>[AP]M\b)?)?"
    r"\s*(?:(?P<offset>Z|[+-]\d\d(?::?\d\d)?)|(?P<zone>UTC|GMT|[A-Z]+/[\w/+-]+))?",
    re.IGNORECASE,
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_IN_WORDS = re.compile(
    r"^(?:(?P<before>\d\d?)(?:st|nd|rd|th)?\W+)?"
    rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\W+"
    r"(?(before)|(?P<after>\d\d?)(?:st|nd|rd|th)?\W+)(?P<year>\d{4})",
    re.IGNORECASE,
)
_NOON = 12  # for a day alone, since it is that same day nearly everywhere


def read_moment(text: str) -> datetime.datetime:
    """Naive if the text names no zone."""
    if not (typed := _TYPED.fullmatch(_IN_WORDS.sub(_in_digits, text.strip()))):
        raise ValueError(
            f"{text!r} is not a time; write it as 2030-05-17 09:00 Europe/Berlin, "
            "or as 2030-05-17T09:00+02:00"
        )
    year, month, day = (int(typed[part]) for part in ("year", "month", "day"))
    hour = int(typed["hour"] or _NOON)
    if typed["half"]:
        hour = hour % 12 + 12 * (typed["half"].upper() == "PM")
    try:
        moment = datetime.datetime(
            year, month, day, hour, int(typed["minute"] or 0), int(typed["second"] or 0)
        )
        if offset := typed["offset"]:
            return datetime.datetime.fromisoformat(moment.isoformat() + offset.upper())
    except ValueError as error:
        raise ValueError(f"{text!r} is not a time: {error}") from None
    return in_zone(moment, read_zone(typed["zone"])) if typed["zone"] else moment


def _in_digits(day: re.Match[str]) -> str:
    month = _MONTHS.index(day["month"].lower()) + 1
    return f"{day['year']}-{month}-{day['before'] or day['after']}"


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
