"""A paragraph too long to read on a screen."""

from collections.abc import Iterator

from sayonce.domain.finding import Finding
from sayonce.domain.search_limits import PARAGRAPH_WORDS
from sayonce.editing.subject import Subject
from sayonce.text.sentences import is_balanced, leans_back

NAME = "long-paragraph"


def check(subject: Subject) -> Iterator[Finding]:
    for block in subject.document.blocks:
        if block.kind != "paragraph" or block.words <= PARAGRAPH_WORDS:
            continue
        message = f"starts a paragraph of {block.words} words; the limit is {PARAGRAPH_WORDS}"
        first, *others = subject.document.split(block)
        seams = [
            (abs(start / len(block.text) - 0.5) + 0.15 * leans_back(sentence), start)
            for sentence in others
            if (start := block.text.rfind(sentence)) and is_balanced(block.text[:start])
        ]
        if not seams:
            yield subject.finding(NAME, block, message, first)
            continue
        start = min(seams)[1]
        gap = "\r\n\r\n" if "\r\n" in block.source else "\n\n"
        parted = block.text[:start].rstrip() + gap + block.text[start:]
        yield subject.finding(NAME, block, message, remedy="replace", replacement=parted)
