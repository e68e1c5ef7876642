"""When a provider may next be called, for every run that shares the database."""

from sayonce.store.database import Database
from sayonce.store.tables import ProviderRow


class Turns:
    def __init__(self, database: Database, address: str) -> None:
        self._database = database
        self._address = address

    def take(self, gap: float) -> float:
        """0 if the turn is now, with the next `gap` seconds later. Else the seconds to wait."""
        # Without a gap nothing is written, so there is no need to keep others out.
        transaction = self._database.exclusive(self._address) if gap else self._database.session()
        with transaction as session:
            row, now = session.get(ProviderRow, self._address), self._database.now(session)
            if row and row.next_request > now:
                return row.next_request - now
            if gap:
                session.merge(ProviderRow(address=self._address, next_request=now + gap))
        return 0

    def postpone(self, seconds: float) -> None:
        with self._database.exclusive(self._address) as session:
            row, until = session.get(ProviderRow, self._address), self._database.now(session)
            until = max(until + seconds, row.next_request if row else 0)
            session.merge(ProviderRow(address=self._address, next_request=until))
