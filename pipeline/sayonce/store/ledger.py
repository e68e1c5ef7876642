"""What each paid call may use, written before it is sent, and what it did use."""

import datetime
from typing import Literal, NamedTuple

from sqlmodel import Session, col, func, select, update

from sayonce.store.database import Database
from sayonce.store.tables import ChargeRow

Unit = Literal["dollars", "tokens"]
"""A call counts in dollars, or in tokens if its model has no known price."""

_RESERVED = col(ChargeRow.reserved)


class Amounts(NamedTuple):
    article: float
    day: float


class Ledger:
    def __init__(self, database: Database, job_id: str) -> None:
        self._database = database
        self._job_id = job_id

    def reserve(self, unit: Unit, likely: float, most: float, caps: Amounts) -> int | None:
        """A charge's id, or None if this call and all in flight could together pass a cap."""
        with self._database.exclusive("ledger") as session:
            used = self._sum(session, unit, in_flight=True)
            if used.article + most > caps.article or used.day + most > caps.day:
                return None
            charge = ChargeRow(
                job_id=self._job_id, day=str(today()), unit=unit, amount=likely, reserved=most
            )
            session.add(charge)
            session.flush()
            return charge.id

    def settle(self, charge: int, amount: float | None) -> None:
        """Without an amount, the call is charged what it was likely to use."""
        known = {} if amount is None else {"amount": amount}
        with self._database.session() as session:
            session.exec(update(ChargeRow).filter_by(id=charge).values(reserved=None, **known))

    def spent(self, unit: Unit) -> Amounts:
        with self._database.session() as session:
            return self._sum(session, unit, in_flight=False)

    def settle_abandoned(self) -> None:
        """Settle what killed runs left in flight. The caller has no call in flight itself."""
        with self._database.session() as session:
            query = select(ChargeRow.id, ChargeRow.job_id).where(_RESERVED.is_not(None))
            charges = session.exec(query).all()
        others = {job_id for _, job_id in charges} - {self._job_id}
        running = set(filter(self._database.is_locked, others))
        for charge, job_id in charges:
            if charge and job_id not in running:
                self.settle(charge, None)

    def _sum(self, session: Session, unit: Unit, in_flight: bool) -> Amounts:
        total = func.coalesce(func.sum(func.coalesce(_RESERVED, ChargeRow.amount)), 0)
        query = select(total).where(ChargeRow.unit == unit)
        if not in_flight:
            query = query.where(_RESERVED.is_(None))
        return Amounts(
            article=session.exec(query.where(ChargeRow.job_id == self._job_id)).one(),
            day=session.exec(query.where(ChargeRow.day == str(today()))).one(),
        )


def today() -> datetime.date:
    """In UTC, so that machines in different time zones agree."""
    return datetime.datetime.now(datetime.UTC).date()
