"""What was published where."""

from collections.abc import Iterator
from contextlib import contextmanager

from sayonce.domain.publication import Publication
from sayonce.domain.revision import digest_of
from sayonce.errors import SayonceError
from sayonce.store.database import Database
from sayonce.store.tables import PublicationRow

_LOCK_SECONDS = 600


class Publications:
    def __init__(self, database: Database, place: str) -> None:
        self._database = database
        self._place = place

    def get(self, key: str) -> Publication:
        with self._database.session() as session:
            if row := session.get(PublicationRow, (key, self._place)):
                return Publication(**row.model_dump())
        return Publication(key=key, place=self._place)

    def save(self, publication: Publication) -> Publication:
        with self._database.session() as session:
            session.merge(PublicationRow(**publication.model_dump()))
        return publication

    @contextmanager
    def holding(self) -> Iterator[None]:
        """The whole destination, since its posts share slugs, an index or a git repository."""
        name = f"publish-{digest_of(self._place.encode())[:16]}"
        with self._database.lock(name, _LOCK_SECONDS) as won:
            if not won:
                raise SayonceError("Another process is stuck publishing there. Stop it.")
            yield
