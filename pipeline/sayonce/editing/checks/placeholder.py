"""A gap that someone meant to fill in."""

import re
from collections.abc import Iterator

from sayonce.domain.finding import Finding
from sayonce.editing.subject import Subject
from sayonce.text.sentences import masked

NAME = "placeholder"

_PLACEHOLDER = re.compile(
    r"(?i:\[(?:insert|add|link|image|source|citation|placeholder|your|company|name)\b[^\]]*\]"
    r"|\blorem ipsum\b)|\b(?:TODO|TBD|TKTK|FIXME)\b"
)


def check(subject: Subject) -> Iterator[Finding]:
    for sentence in subject.document.sentences:
        if gap := _PLACEHOLDER.search(masked(sentence.source)):
            # In a person's post it marks work still to do, and cutting it would hide that.
            remedy = "cut" if subject.plan else "none"
            message = f"holds the placeholder “{gap[0]}”"
            yield subject.finding(NAME, sentence, message, serious=True, remedy=remedy)
