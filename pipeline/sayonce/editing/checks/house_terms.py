"""A term that the house bans, or has a better word for."""

import re
from collections.abc import Iterator

from sayonce.domain.finding import Finding
from sayonce.editing.subject import Subject
from sayonce.editing.swaps import swapped
from sayonce.text.document import Block, Sentence
from sayonce.text.sentences import masked
from sayonce.text.words import term_pattern

NAME = "house-terms"


def check(subject: Subject) -> Iterator[Finding]:
    document = subject.document
    places: list[tuple[Sentence | Block, str]] = [(s, s.source) for s in document.sentences]
    places += [(block, block.text) for block in document.blocks if block.kind == "heading"]
    for term in filter(str.strip, subject.style.banned):
        pattern = term_pattern(term)
        for where, text in places:
            if pattern.search(masked(text)):
                message = f"uses the banned term “{term}”"
                yield subject.finding(NAME, where, message, serious=True, remedy="rewrite")
    for term, better in subject.style.preferred.items():
        # The better term may contain the worse one, as "Node.js" does "Node".
        pattern = re.compile(
            rf"(?!(?-i:{re.escape(better)})(?!\w)){term_pattern(term).pattern}", re.IGNORECASE
        )
        for where, text in places:
            if pattern.search(masked(text)) and (new := swapped(text, pattern, better)) != text:
                message = f"uses “{term}” for “{better}”"
                yield subject.finding(NAME, where, message, remedy="replace", replacement=new)
