"""An article from the archive that a new brief resembles."""

from sayonce.domain.value import Value


class Earlier(Value):
    id: str
    title: str
    similarity: float
    """Of the new topic to its topic or its title, whichever is nearer. At most 1."""
    headings: tuple[str, ...] = ()
    says: tuple[str, ...] = ()
    """The sentences that open its paragraphs."""

    @property
    def name(self) -> str:
        return f"“{self.title}” ({self.id})"
