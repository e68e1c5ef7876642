"""Abrupt joins, contradictions and drift, from the model's read-through."""

from collections.abc import Iterator

from sayonce.domain.finding import Finding
from sayonce.editing.subject import Subject

NAME = "joins"


def check(subject: Subject) -> Iterator[Finding]:
    """What that read found, for as long as the sentence stands."""
    blocks = {block.id: block for block in subject.document.blocks}
    for finding in subject.read_through:
        if (block := blocks.get(finding.block)) and finding.quote in block.text:
            yield finding.but(line=subject.document.line_of(block, finding.quote))
