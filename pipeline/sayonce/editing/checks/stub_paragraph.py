"""A one-sentence paragraph, as cuts leave behind. In a person's post it may be meant."""

from collections.abc import Iterator
from itertools import pairwise

from sayonce.domain.finding import Finding
from sayonce.editing.subject import Subject

NAME = "stub-paragraph"

_MERGED_WORDS = 125


def check(subject: Subject) -> Iterator[Finding]:
    document = subject.document
    for _, part in subject.planned():
        merged = None
        for above, block in pairwise(part.blocks):
            if above.kind != "paragraph" or block.kind != "paragraph" or above is merged:
                continue
            has_stub = 1 in (len(document.split(above)), len(document.split(block)))
            if has_stub and above.words + block.words <= _MERGED_WORDS:
                merged = block
                message = "and the paragraph above it are too slight to stand apart"
                yield subject.finding(NAME, block, message, remedy="merge")
