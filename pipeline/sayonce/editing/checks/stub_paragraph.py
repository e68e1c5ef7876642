"""A one-sentence paragraph, as cuts leave behind. In a person's post it may be meant."""

from collections.abc import Iterator
from itertools import pairwise

from sayonce.domain.finding import Finding
from sayonce.domain.plan import Section
from sayonce.editing.subject import Subject
from sayonce.text.document import Block
from sayonce.text.sentences import is_whole
from sayonce.text.words import plain

NAME = "stub-paragraph"

_MERGED_WORDS = 110
_RELATED = 0.55
_PLANNED = 0.8
_SHORTEST = 0.94  # of the brief's length; below it, a stub is better than a gap


def check(subject: Subject) -> Iterator[Finding]:
    if not subject.brief:
        return
    spare = subject.words - _SHORTEST * subject.brief.words
    for section, part in subject.planned():
        merging: set[Block] = set()
        for above, block in pairwise(part.blocks):
            if above not in merging and _belong_together(subject, above, block):
                merging |= {above, block}
                message = "and the paragraph above it are too slight to stand apart"
                yield subject.finding(NAME, block, message, remedy="merge")
        for block in part.blocks:
            stray = block not in merging and _is_stub(subject, block) and is_whole(block.text)
            if stray and block.words <= spare and not _is_planned(subject, section, block):
                spare -= block.words
                yield subject.finding(NAME, block, "is a stray point, left bare", remedy="cut")


def _is_stub(subject: Subject, block: Block) -> bool:
    return block.kind == "paragraph" and len(subject.document.split(block)) == 1


def _is_planned(subject: Subject, section: Section, block: Block) -> bool:
    return subject.embedder.closest(plain(block.text), section.points) >= _PLANNED


def _belong_together(subject: Subject, above: Block, block: Block) -> bool:
    return (
        above.kind == block.kind == "paragraph"
        and (_is_stub(subject, above) or _is_stub(subject, block))
        and above.words + block.words <= _MERGED_WORDS
        and subject.embedder.closest(plain(block.text), [plain(above.text)]) >= _RELATED
    )
