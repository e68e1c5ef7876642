"""The calendar as a table, which can be opened in a spreadsheet and imported again."""

import csv
import datetime
import io
from collections.abc import Iterable
from typing import Any

from sayonce.calendar.formulas import guarded
from sayonce.calendar.settings import CalendarSettings
from sayonce.domain.brief import Brief
from sayonce.domain.entry import CALENDAR
from sayonce.store.entries import Entries

_FIRST = ("id", "topic", "publish_at", "status", "address", "cost", "article", "remark")
_COLUMNS = tuple(dict.fromkeys([*_FIRST, *Brief.model_fields]))


def as_shown(brief: Brief, calendar: CalendarSettings) -> dict[str, Any]:
    """With its date as a clock in the calendar's zone shows it."""
    moment = calendar.local(datetime.datetime.fromisoformat(brief.publish_at)).replace(tzinfo=None)
    return brief.model_dump(mode="json") | {"publish_at": moment.isoformat()}


def list_posts(entries: Entries, calendar: CalendarSettings) -> list[dict[str, Any]]:
    """The earliest first."""
    costs = entries.costs()
    posts = []
    for entry in sorted(entries.at(*CALENDAR), key=lambda entry: entry.due):
        arrivals = entry.arrivals.values()
        remarks = [entry.withdrawn, entry.note, *(arrival.remark for arrival in arrivals)]
        fields = as_shown(entry.brief, calendar) | {
            "id": entry.id,
            "status": entry.status,
            "address": " ".join(arrival.address for arrival in arrivals if arrival.address),
            "cost": costs.get(entry.article),
            "article": entry.article,
            "remark": " ".join(filter(None, remarks)),
        }
        posts.append({name: fields[name] for name in _COLUMNS})
    return posts


def as_csv(posts: Iterable[dict[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_COLUMNS)
    for post in posts:
        post = post | {"publish_at": post["publish_at"].replace("T", " ")}  # as Excel reads it
        writer.writerow(_cell(post[name]) for name in _COLUMNS)
    return text.getvalue()


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case float():
            return f"{value:.4f}"
        case list():
            value = "\n".join(value)
    return guarded(str(value))
