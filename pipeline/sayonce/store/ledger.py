"""What each paid call may use, written before it is sent, and what it did use.

An article's settled calls of one day are folded into one row, so that the day's sum stays quick.
"""

import datetime
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Select, bindparam
from sqlmodel import Session, col, delete, func, insert, select

from sayonce.store.database import Database
from sayonce.store.tables import ChargeRow

Unit = Literal["dollars", "tokens"]
"""A call counts in dollars, or in tokens if its model has no known price."""


class Amounts(NamedTuple):
    article: float
    day: float


_ID, _AMOUNT, _RESERVED = col(ChargeRow.id), col(ChargeRow.amount), col(ChargeRow.reserved)
_OF_ARTICLE = col(ChargeRow.job_id) == bindparam("job_id")
_OF_DAY = col(ChargeRow.day) == bindparam("day")
_IN_UNIT = col(ChargeRow.unit) == bindparam("unit")


def _totals(*wanted: ColumnElement[bool]) -> Select[Any, Any]:
    total = select(func.coalesce(func.sum(func.coalesce(_RESERVED, _AMOUNT)), 0)).where(*wanted)
    article, day = (total.where(scope).scalar_subquery() for scope in (_OF_ARTICLE, _OF_DAY))
    return select(article, day)


# Built once, since every call runs them, and building one takes longer than running it.
_COMMITTED = _totals(_IN_UNIT)
_SPENT = _totals(_IN_UNIT, _RESERVED.is_(None))
_ADD = insert(ChargeRow).returning(_ID)
_TAKE_IN_FLIGHT = (
    delete(ChargeRow)
    .where(bindparam("id") == _ID, _OF_ARTICLE, _RESERVED.is_not(None))
    .returning(col(ChargeRow.job_id), col(ChargeRow.day), col(ChargeRow.unit), _AMOUNT)
)
_TAKE_SETTLED = (
    delete(ChargeRow).where(_OF_ARTICLE, _OF_DAY, _IN_UNIT, _RESERVED.is_(None)).returning(_AMOUNT)
)


class Ledger:
    def __init__(self, database: Database, job_id: str) -> None:
        self._database = database
        self._job_id = job_id

    def reserve(self, unit: Unit, likely: float, most: float, caps: Amounts) -> int | None:
        """A charge's id, or None if this call and all in flight could together pass a cap."""
        kind = self._kind(unit)
        with self._database.exclusive("ledger", synced=False) as session:
            used = Amounts(*session.connection().execute(_COMMITTED, kind).one())
            if used.article + most > caps.article or used.day + most > caps.day:
                return None
            return _add(session, kind | {"amount": likely, "reserved": most})

    def settle(self, charge: int, amount: float | None) -> None:
        """Without an amount, the call is charged what it was likely to use."""
        with self._database.session(synced=False) as session:
            connection = session.connection()
            taken = connection.execute(_TAKE_IN_FLIGHT, {"id": charge, "job_id": self._job_id})
            if (row := taken.first()) is None:  # another run took it for abandoned
                return
            kind = row._asdict()
            likely = kind.pop("amount")
            earlier = sum(connection.execute(_TAKE_SETTLED, kind).scalars())
            _add(session, kind | {"amount": earlier + (likely if amount is None else amount)})

    def spent(self, unit: Unit) -> Amounts:
        with self._database.session() as session:
            return Amounts(*session.connection().execute(_SPENT, self._kind(unit)).one())

    def settle_abandoned(self) -> None:
        """Settle what killed runs left in flight. The caller has no call in flight itself."""
        with self._database.session() as session:
            query = select(ChargeRow.id, ChargeRow.job_id).where(_RESERVED.is_not(None))
            charges = session.exec(query).all()
        others = {job_id for _, job_id in charges} - {self._job_id}
        running = set(filter(self._database.is_locked, others))
        for charge, job_id in charges:
            if charge and job_id not in running:
                Ledger(self._database, job_id).settle(charge, None)

    def _kind(self, unit: Unit) -> dict[str, Any]:
        return {"job_id": self._job_id, "day": str(today()), "unit": unit}


def today() -> datetime.date:
    """In UTC, so that machines in different time zones agree."""
    return datetime.datetime.now(datetime.UTC).date()


def _add(session: Session, charge: dict[str, Any]) -> int | None:
    return session.connection().execute(_ADD, charge).scalar_one()
