"""The text under review, and all that a check may know about it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from sayonce.domain.brief import Brief
from sayonce.domain.evidence import Claim
from sayonce.domain.finding import Finding
from sayonce.domain.plan import Plan, Section
from sayonce.settings import HouseStyle
from sayonce.text.document import Block, Document, Part, Sentence
from sayonce.text.grounds import Grounds
from sayonce.text.meaning import Embedder
from sayonce.text.tells import CLOSING_HEADING
from sayonce.text.voice import Voice


@dataclass(frozen=True)
class Subject:
    document: Document
    embedder: Embedder
    style: HouseStyle = field(default_factory=HouseStyle)
    voice: Voice | None = None
    title: str = ""
    description: str = ""
    keywords: tuple[str, ...] = ()
    brief: Brief | None = None
    plan: Plan | None = None
    """With the brief, present only for an article that sayonce is writing."""
    verdicts: Mapping[tuple[str, str], bool] = field(default_factory=dict)
    """For borderline (earlier, later) sentences, whether the later one restates."""
    read_through: tuple[Finding, ...] = ()
    """What the model's read-through found."""
    grounds: Grounds | None = None
    claims: Mapping[str, Claim] = field(default_factory=dict)
    """Every sentence that was checked against the grounds, even if it has since been cut."""
    sourced_only: bool = False
    """Whether the body may hold only what a source says."""
    unwritten: int = 0
    """The words that the introduction and conclusion will have, while they are being written."""

    @property
    def words(self) -> int:
        return self.document.words + self.unwritten

    @property
    def conclusion(self) -> int | None:
        """The number of the one section that may recap."""
        last = self.document.parts[-1]
        return last.number if self.plan or CLOSING_HEADING.search(last.heading) else None

    def planned(self) -> Iterator[tuple[Section, Part]]:
        return zip(self.plan.sections if self.plan else (), self.document.parts[1:], strict=False)

    def finding(
        self, check: str, where: Sentence | Block, message: str, quote: str = "", **details: Any
    ) -> Finding:
        """A finding on a sentence or a block, or on the part of it that is quoted."""
        if isinstance(where, Sentence):
            block, quote = where.block, quote or where.source
        else:
            block, quote = where, quote or where.text
        line = self.document.line_of(block, quote)
        return Finding(
            check=check, block=block.id, line=line, quote=quote, message=message, **details
        )
