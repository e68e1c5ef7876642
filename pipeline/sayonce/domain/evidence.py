"""What research finds, and what is made of each claim that rests on it."""

import hashlib

from pydantic import Field

from sayonce.domain.value import Value

RESEARCH = "research.json"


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

    @property
    def origin(self) -> str:
        return f"{self.title}, {self.place}" if self.place else self.title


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
    kept: tuple[str, ...] = ()
    """The ids of its passages that bear on the brief, the best first."""


class Dossier(Value):
    """All that later stages know of the sources, so that none reads a file or a page again."""

    questions: tuple[str, ...] = Field(min_length=1)
    unanswered: tuple[str, ...] = ()
    sources: tuple[Source, ...] = ()
    notes: tuple[Note, ...] = ()
    passages: tuple[Passage, ...] = ()
    """The best first."""

    @property
    def binding(self) -> bool:
        """An article stays within the brief's sources. What tools find only adds to one."""
        return bool(self.passages) and any(source.kept for source in self.sources)


class Claim(Value):
    """One sentence, checked."""

    text: str
    passages: tuple[Passage, ...] = ()
    """Those that support it, or failing that the nearest."""
    supported: bool | None = False
    """None while it is doubtful, and waits for the votes."""
    lacking: str = ""
    """A figure, quotation or name of its own that the passages do not have."""
    entailment: float | None = None
    contradicted: bool = False
    votes: tuple[bool, ...] = ()
