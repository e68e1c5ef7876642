"""What research finds: passages of sources, and the notes that rest on them."""

import hashlib

from sayonce.domain.value import Value


class Passage(Value):
    """A source's or a tool's own words, never a model's. Only these can be cited."""

    title: str
    """The source's name as a reader should see it. Never a local path."""
    place: str = ""
    """Where in the source: a page, a heading, or a tool's arguments."""
    url: str = ""
    """Its public address, if it has one."""
    text: str

    @property
    def id(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:12]


class Note(Value):
    """What the agent found out about one question."""

    question: str
    text: str
    passages: tuple[Passage, ...]


class Source(Value):
    """What came of one of the brief's files or URLs."""

    name: str
    passages: int = 0
    fault: str = ""
    """Why it was left out, if it was."""
