"""A one-sentence paragraph, as cuts leave behind. In a person's post it may be meant."""

from collections.abc import Iterator
from itertools import pairwise

from sayonce.domain.finding import Finding
from sayonce.editing.subject import Subject
from sayonce.text.words import plain

NAME = "stub-paragraph"

_MERGED_WORDS = 110
_RELATED = 0.55


def check(subject: Subject) -> Iterator[Finding]:
    document = subject.document
    for _, part in subject.planned():
        merged = None
        for above, block in pairwise(part.blocks):
            if above.kind != "paragraph" or block.kind != "paragraph" or above is merged:
                continue
            has_stub = 1 in (len(document.split(above)), len(document.split(block)))
            if not has_stub or above.words + block.words > _MERGED_WORDS:
                continue
            if subject.embedder.closest(plain(block.text), [plain(above.text)]) >= _RELATED:
                merged = block
                message = "and the paragraph above it are too slight to stand apart"
                yield subject.finding(NAME, block, message, remedy="merge")
