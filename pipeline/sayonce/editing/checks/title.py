"""A title that search results would cut short."""

from collections.abc import Iterator

from sayonce.domain.finding import Finding
from sayonce.domain.search_limits import TITLE_CHARACTERS
from sayonce.editing.subject import Subject

NAME = "title"


def check(subject: Subject) -> Iterator[Finding]:
    if (size := len(subject.title)) > (limit := TITLE_CHARACTERS[-1]):
        message = f"the title has {size} characters; search results show {limit}"
        yield subject.finding(NAME, subject.document.blocks[0], message, subject.title)
