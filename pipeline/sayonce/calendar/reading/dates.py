"""Reads a column of dates, which may settle their order, and may hold serial numbers."""

import datetime
import re
from collections.abc import Iterable, Mapping

from sayonce.domain.day import ORDERS, Order, readings
from sayonce.domain.moment import NOON, read_moment, split_moment
from sayonce.errors import SayonceError

_FIRST = {"dmy": "day", "mdy": "month", "ymd": "year"}
_SERIAL = re.compile(r"[3-7]\d{4}(?:[.,]\d+)?")
_SERIAL_EPOCH = datetime.datetime(1899, 12, 30)
_DAYS = re.compile(r"→|->|\d ?[–—] ?\d| [–—] | - .{,80}\d{4}| to ")
_HOURS = re.compile(r"(?<![T:\d])\d\d?:\d\d ?(?:[AaPp][Mm])? ?- ?\d")  # 9:00-10:00 is no offset


def settle_order(cells: Mapping[int, str], needed: Iterable[int], file: str) -> Order:
    """The order that suits all of the column, by row number. Only the needed rows must be sure."""
    found = {number: _readings(text) for number, text in cells.items()}
    orders = set(ORDERS)
    witness = 0
    for number, days in found.items():
        if not days or orders <= days.keys():
            continue
        if not orders & days.keys():
            raise SayonceError(
                f"{file} mixes two orders of date: row {witness} has {cells[witness]}, and row "
                f"{number} has {cells[number]}. Correct one, or pass --date-order dmy or "
                "--date-order mdy."
            )
        orders, witness = orders & days.keys(), number
    for number in needed:
        days = {order: day for order, day in found[number].items() if order in orders}
        if len(set(days.values())) > 1:
            which = " or the ".join(_FIRST[order] for order in days)
            flags = ", or ".join(
                f"--date-order {order} for {day.day} {day:%B %Y}" for order, day in days.items()
            )
            raise SayonceError(
                f"The dates in {file} are ambiguous: does the {which} come first in "
                f"{cells[number]} (row {number})? Pass {flags}."
            )
    return next(order for order in ORDERS if order in orders)


def read_date(text: str, order: Order | None, usual: datetime.time) -> datetime.datetime:
    """Naive if it names no zone. `usual` is the time of a day that has none."""
    if _DAYS.search(text) or _HOURS.search(text):
        raise ValueError(f"{text[:80]!r} is a range; give one day, and one time at most")
    day_text, time_text = split_moment(text)
    if _SERIAL.fullmatch(day_text):
        minutes = round(float(day_text.replace(",", ".")) * 24 * 60)
        serial = _SERIAL_EPOCH + datetime.timedelta(minutes=minutes)
        text, usual = f"{serial.date()} {time_text}", serial.time() if minutes % 1440 else usual
    moment = read_moment(text, order, usual)
    if not 1990 <= moment.year <= 2200:
        raise ValueError(f"{text!r} is in the year {moment.year}")
    return moment


def read_lone_date(text: str) -> str:
    """A brief's date, in a form that is quick to read and means the same in any year."""
    if re.match(r"\s*\d{4}[-/]\d", text):
        return text
    days = _readings(text)
    order = next(iter(days)) if len(set(days.values())) == 1 else None
    moment = read_date(text, order, NOON)
    return moment.isoformat() if split_moment(text)[1] else moment.date().isoformat()


def _readings(text: str) -> dict[Order, datetime.date]:
    days = readings(split_moment(text)[0])
    # Few write 27/04/13 with the year first, so that counts only if it gives a year at hand.
    day = days.get("ymd")
    if day and str(day.year) not in text and abs(day.year - datetime.date.today().year) > 1:
        del days["ymd"]
    return days
