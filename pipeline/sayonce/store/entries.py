"""The posts of the calendar and the backlog."""

import datetime
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from sqlmodel import Session, col, insert, select, update

from sayonce.domain.entry import Entry, Stage
from sayonce.errors import SayonceError
from sayonce.store.calendar_tables import EntryRow
from sayonce.store.database import Database
from sayonce.store.tables import JobRow

_SUBJECT = "entries"


class Entries:
    def __init__(self, database: Database) -> None:
        self._database = database

    def exist(self) -> bool:
        with self._database.session() as session:
            return session.exec(select(EntryRow.id).limit(1)).first() is not None

    def get(self, entry_id: str) -> Entry:
        with self._database.session() as session:
            return _get(session, entry_id)

    def at(self, *stages: Stage) -> list[Entry]:
        """Those at any of the stages, or all."""
        with self._database.session() as session:
            return _at(session, stages)

    def due(
        self, stage: Stage, by: datetime.datetime | None = None, limit: int | None = None
    ) -> list[Entry]:
        """The earliest first, and none that is withdrawn."""
        due = col(EntryRow.due)
        query = select(EntryRow.entry).where(EntryRow.stage == stage)
        query = query.where(due <= by.timestamp() if by else due.is_not(None))
        with self._database.session() as session:
            rows = session.exec(query.order_by(due, EntryRow.id).limit(limit))
            return list(map(Entry.model_validate, rows))

    def costs(self) -> dict[str, float | None]:
        """Of each entry's article, once its run has recorded one. None where no price is known."""
        query = select(JobRow.id, JobRow.record)
        query = query.join(EntryRow, col(EntryRow.article) == JobRow.id)
        with self._database.session() as session:
            return {key: record["total"]["cost"] for key, record in session.exec(query) if record}

    def change(self, entry_id: str, **changes: Any) -> Entry:
        """Those fields alone, since an import may have changed others meanwhile."""
        with self._database.exclusive(_SUBJECT) as session:
            entry = _get(session, entry_id).but(**changes)
            session.merge(EntryRow(**_columns(entry)))
        return entry

    def remove(self, entry_id: str) -> Entry:
        with self._database.exclusive(_SUBJECT) as session:
            entry = _get(session, entry_id)
            session.delete(session.get_one(EntryRow, entry_id))
        return entry

    @contextmanager
    def changing(self, *stages: Stage) -> Iterator[dict[str, Entry]]:
        """The entries by id. What is put into it is stored: all of it, or nothing."""
        with self._database.exclusive(_SUBJECT) as session:
            before = {entry.id: entry for entry in _at(session, stages)}
            after = dict(before)
            yield after
            changed = [entry for entry in after.values() if entry != before.get(entry.id)]
            if new := [_columns(entry) for entry in changed if entry.id not in before]:
                session.exec(insert(EntryRow), params=new)
            if old := [_columns(entry) for entry in changed if entry.id in before]:
                session.exec(update(EntryRow), params=old)


def _at(session: Session, stages: Iterable[Stage]) -> list[Entry]:
    query = select(EntryRow.entry).order_by(EntryRow.id)
    if stages:
        query = query.where(col(EntryRow.stage).in_(stages))
    return list(map(Entry.model_validate, session.exec(query)))


def _get(session: Session, entry_id: str) -> Entry:
    if (row := session.get(EntryRow, entry_id)) is None:
        raise SayonceError(
            f"No post has the id {entry_id!r}. "
            "`sayonce calendar list` and `sayonce backlog list` show them."
        )
    return Entry.model_validate(row.entry)


def _columns(entry: Entry) -> dict[str, Any]:
    is_dated = entry.brief.publish_at and not entry.withdrawn
    return {
        "id": entry.id,
        "stage": entry.stage,
        "due": entry.due.timestamp() if is_dated else None,
        "article": entry.article,
        "entry": entry.model_dump(mode="json"),
    }
