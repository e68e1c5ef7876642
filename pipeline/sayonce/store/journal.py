"""Every finished model call of one job. Resuming is running again, and finding them here."""

from typing import NamedTuple

from sqlmodel import col, select

from sayonce.domain.record import Call
from sayonce.store.database import Database
from sayonce.store.tables import CallRow

TOOL_RESULT = -1
"""The attempt under which a tool's result is kept. It is no model call."""


class CallKey(NamedTuple):
    step: str
    sample: int
    attempt: int
    request_hash: str


class Journalled(NamedTuple):
    text: str
    cut_off: bool


class Journal:
    def __init__(self, database: Database, job_id: str) -> None:
        self._database = database
        self._job_id = job_id

    def find(self, key: CallKey) -> Journalled | None:
        with self._database.session() as session:
            row = session.get(CallRow, (self._job_id, *key))
            return Journalled(row.text, row.cut_off) if row else None

    def add(self, key: CallKey, call: Call, text: str, cut_off: bool) -> None:
        fields = call.model_dump() | key._asdict()
        with self._database.session(synced=False) as session:
            session.merge(CallRow(job_id=self._job_id, text=text, cut_off=cut_off, **fields))

    def calls(self) -> list[Call]:
        query = select(CallRow).filter_by(job_id=self._job_id).order_by(col(CallRow.started))
        query = query.where(CallRow.attempt != TOOL_RESULT)
        with self._database.session() as session:
            return [
                Call(**row.model_dump(include=set(Call.model_fields)))
                for row in session.exec(query)
            ]
