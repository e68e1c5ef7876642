"""Turns a table's rows into briefs. A bad row spoils no other."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import ValidationError

from sayonce.calendar.reading.columns import Columns, bare
from sayonce.calendar.reading.dates import read_date, settle_order
from sayonce.calendar.reading.tables import SPREADSHEET_ERROR, Table
from sayonce.calendar.settings import CalendarSettings
from sayonce.domain.brief import Brief
from sayonce.domain.day import Order
from sayonce.errors import SayonceError, explain
from sayonce.publishing.targets import choose_targets
from sayonce.research.settings import access_for
from sayonce.research.sources.listing import list_sources
from sayonce.settings import Settings

_FINISHED = re.compile(
    r"(?:already)?(?:published|posted|live|done|completed?|finished|shipped|scheduled|drafted)"
    r"|(?:published|posted|live)(?:live|on|needs).*|donotpublish|postponed|hold|deleted"
    r"|abgesagt|annulée?|cancelad[oa]"
    r"|cancell?ed|archived|dropped|killed|skip(?:ped)?|rejected|withdrawn|onhold|paused|wontdo"
    r"|veröffentlicht|erledigt|fertig|publiée?|terminée?|publicad[oa]|pubblicato|gepubliceerd"
)
_TICKED = re.compile(r"true|yes|y|x|1|checked|wahr|vrai|ja|oui|\d{4,}.*|.*20\d\d")
_TICKS = set("✅✔✓☑")
_NO_DATE = {"", "tbd", "tba", "tbc", "na"}
_PLAIN = ("audience", "keywords", "must_cover", "avoid", "tone", "language", "publish_to")
_FIGURE = r"\d[\d,.'’ ]*"
_LENGTH = re.compile(rf"(?:~|ca?\.|about)? ?({_FIGURE})(?:(?:-|–|to) ?({_FIGURE}))?\+? ?(?:words)?")


@dataclass(frozen=True)
class Post:
    """A row that has a topic."""

    number: int
    id: str
    brief: Brief
    """That of a finished row holds only what identifies it, and may be without `publish_at`."""
    finished: str
    """Its status, if that says that nothing is left to do."""
    is_unusable: bool = False
    """Bad or undated. It is kept only so that its stored post can be found."""

    @property
    def is_in_hand(self) -> bool:
        """What a team also types once sayonce has the row, and so no reason to withdraw it."""
        return bare(self.finished).endswith(("scheduled", "drafted"))


@dataclass
class Sheet:
    posts: list[Post] = field(default_factory=list)
    unready: dict[int, str] = field(default_factory=dict)
    """Ideas without a date, and dates without an idea."""
    bad: dict[int, str] = field(default_factory=dict)
    open_statuses: set[str] = field(default_factory=set)


def read_rows(
    table: Table, file: str, order: Order | None, calendar: CalendarSettings, settings: Settings
) -> Sheet:
    columns, sheet = table.columns, Sheet()
    dates = {number: columns.cell("publish_at", cells) for number, cells in table.rows}
    finished = {number: _finished(columns, cells) for number, cells in table.rows}
    order = order or settle_order(dates, (n for n in dates if not finished[n]), file)

    @cache
    def refuse_now(targets: tuple[str, ...], sources: tuple[str, ...]) -> None:
        """What the service would refuse on the day."""
        if targets:
            choose_targets(targets, settings)
        if sources:
            list_sources(sources, access_for(settings, own=False))

    for number, cells in table.rows:
        topic = " ".join(columns.cell("topic", cells).split())
        try:
            if any(cells[len(columns.names) :]):
                raise ValueError("it has more cells than the header; quote one that holds a comma")
            if finished[number]:
                brief = _outline(topic, columns, cells, order, calendar)
            elif fault := _broken_formula(columns, cells):
                raise ValueError(fault)
            elif not topic:
                if _fields(columns, cells):
                    raise ValueError("it has no topic")
                if dates[number]:
                    sheet.unready[number] = "has no topic, and is left out"
                continue
            elif bare(dates[number]) in _NO_DATE:
                sheet.unready[number] = f"has no date, and is left out: {topic}"
            else:
                sheet.open_statuses.add(columns.cell("status", cells))
                time = columns.cell("time", cells)
                time = "" if bare(time) in _NO_DATE else time
                when = _moment(f"{dates[number]} {time}", order, calendar)
                brief = calendar.brief_on(topic, publish_at=when, **_fields(columns, cells))
                refuse_now(brief.publish_to, brief.sources)
        except ValidationError as error:
            sheet.bad[number] = explain(error)
        except (ValueError, SayonceError) as error:
            sheet.bad[number] = str(error).rstrip(".")
        key = columns.cell("id", cells)
        if number in sheet.bad or number in sheet.unready:
            outline = _outline(topic, columns, cells, order, calendar)
            sheet.posts.append(Post(number, key, outline, "", is_unusable=True))
        else:
            sheet.posts.append(Post(number, key, brief, finished[number]))
    return sheet


def _broken_formula(columns: Columns, cells: Sequence[str]) -> str:
    """It must not become a topic or a keyword, nor pass for a date that somebody took out."""
    taken = (cell for name in columns.places for cell in columns.cells(name, cells))
    broken = ((name, text) for name, text in taken if SPREADSHEET_ERROR.fullmatch(text))
    return next((f"“{name}” holds the spreadsheet error {text}" for name, text in broken), "")


def _finished(columns: Columns, cells: Sequence[str]) -> str:
    status = columns.cell("status", cells)
    word = bare(status).lstrip("0123456789")  # as in "5. Published"
    if _FINISHED.fullmatch(word) or (not word and _TICKS & set(status)):
        return status
    for name, box in columns.cells("done", cells):
        if _TICKED.fullmatch(bare(box)) or _FINISHED.fullmatch(bare(box)) or _TICKS & set(box):
            return name
    return ""


def _moment(text: str, order: Order, calendar: CalendarSettings) -> str:
    return calendar.local(read_date(text.strip(), order, calendar.time)).isoformat()


def _outline(
    topic: str, columns: Columns, cells: Sequence[str], order: Order, calendar: CalendarSettings
) -> Brief:
    """Enough to know a row again, whatever is wrong with the rest of it."""
    brief, language = Brief.model_construct(topic=topic), columns.cell("language", cells)
    with suppress(ValueError):
        brief = calendar.brief_on(topic, **{"language": language} if language else {})
    with suppress(ValueError):
        brief = brief.but(publish_at=_moment(columns.cell("publish_at", cells), order, calendar))
    return brief


def _fields(columns: Columns, cells: Sequence[str]) -> dict[str, Any]:
    fields: dict[str, Any] = {name: columns.cell(name, cells) for name in _PLAIN}
    fields["words"] = _length(columns.cell("words", cells))
    fields["sources"] = _sources(columns.cell("sources", cells))
    fields["notes"] = "\n".join(
        text if bare(name) in ("notes", "note") else f"{_label(name)}: {text}"
        for name, text in columns.cells("notes", cells)
    )
    return {name: value for name, value in fields.items() if value and value != "-"}


def _label(name: str) -> str:
    return "Call to action" if bare(name) == "cta" else name


def _length(text: str) -> str:
    """Of a range, its middle."""
    if bare(text) in _NO_DATE:
        return ""
    if thousands := re.fullmatch(r"(\d\d?(?:\.\d+)?) ?k(?: words)?", text.casefold()):
        return str(round(float(thousands[1]) * 1000))
    if not (typed := _LENGTH.fullmatch(text.casefold())):
        raise ValueError(f"words: {text[:40]!r} is not a length, as in 1200 or 1000-1500")
    if not typed[2]:
        return typed[1].strip()  # a brief knows how thousands are marked
    return str(sum(int(re.sub(r"\D", "", end)) for end in typed.groups()) // 2)


def _sources(text: str) -> list[str]:
    """One a line, or addresses side by side. A file's name may hold spaces and commas."""
    return [s.strip() for s in re.split(r"\n|[,; ]+(?=https?://)", text) if s.strip()]
