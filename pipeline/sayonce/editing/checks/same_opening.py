"""A section that opens with the same words as an earlier one."""

from collections.abc import Iterator

from sayonce.domain.finding import Finding
from sayonce.editing.subject import Subject
from sayonce.text.words import words_of

NAME = "same-opening"

_OPENING_WORDS = 3


def check(subject: Subject) -> Iterator[Finding]:
    first_use: dict[str, int] = {}
    for part in subject.document.parts:
        if not part.sentences:
            continue
        opener = part.sentences[0]
        opening = " ".join(words_of(opener.text)[:_OPENING_WORDS])
        if first_use.setdefault(opening, part.number) != part.number:
            message = f"opens with “{opening}”, as an earlier section does"
            yield subject.finding(NAME, opener, message, remedy="rewrite")
