"""Too many words under one heading."""

from collections.abc import Iterator
from itertools import accumulate

from sayonce.domain.finding import Finding
from sayonce.domain.search_limits import WORDS_UNDER_HEADING
from sayonce.editing.subject import Subject
from sayonce.text.document import Block

NAME = "long-section"


def check(subject: Subject) -> Iterator[Finding]:
    runs: list[list[Block]] = [[]]
    for block in subject.document.blocks:
        if block.kind == "heading":
            runs.append([])
        elif block.is_prose:
            runs[-1].append(block)
    for run in runs:
        if (words := sum(block.words for block in run)) <= WORDS_UNDER_HEADING:
            continue
        pieces = -(-words // WORDS_UNDER_HEADING)
        seams = [
            (abs(before - words * (pieces // 2) / pieces), block.id, block)
            for before, block in zip(accumulate(b.words for b in run), run[1:], strict=False)
            if block.kind == "paragraph"
        ]
        block = min(seams)[2] if seams else run[0]
        message = f"{words} words stand under one heading; the limit is {WORDS_UNDER_HEADING}"
        # The structure of a person's post is theirs to change.
        remedy = "subhead" if subject.plan and seams else "none"
        quote = subject.document.split(block)[0]
        yield subject.finding(NAME, block, message, quote, remedy=remedy)
