"""A sentence that makes a point which another section owns."""

from collections.abc import Iterator

from sayonce.domain.finding import Finding
from sayonce.domain.plan import Section
from sayonce.editing.subject import Subject
from sayonce.text.document import Sentence

NAME = "misplaced-point"

_SAME = 0.8


def check(subject: Subject) -> Iterator[Finding]:
    for sentence, owner in misplaced(subject):
        yield subject.finding(NAME, sentence, f"belongs to “{owner.heading}”", remedy="cut")


def misplaced(subject: Subject) -> Iterator[tuple[Sentence, Section]]:
    owned = [(point, section) for section, _ in subject.planned() for point in section.points]
    for section, part in subject.planned():
        texts = [sentence.text for sentence in part.sentences]
        closeness = subject.embedder.similarities(texts, [point for point, _ in owned])
        for sentence, row in zip(part.sentences, closeness, strict=True):
            if row.max() >= _SAME and (owner := owned[row.argmax()][1]) is not section:
                yield sentence, owner
