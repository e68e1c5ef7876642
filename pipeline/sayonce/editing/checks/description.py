"""A description that would not fill a search result, or would overflow it."""

from collections.abc import Iterator

from sayonce.domain.finding import Finding
from sayonce.domain.search_limits import DESCRIPTION_CHARACTERS as LIMITS
from sayonce.editing.subject import Subject

NAME = "description"


def check(subject: Subject) -> Iterator[Finding]:
    if (size := len(subject.description)) and size not in LIMITS:
        message = f"the description has {size} characters; aim for {LIMITS[0]} to {LIMITS[-1]}"
        yield subject.finding(NAME, subject.document.blocks[0], message, subject.description)
