"""Parts a long section where it needs a subheading, so that the pieces are written at once."""

from collections.abc import Callable
from itertools import pairwise, takewhile
from math import ceil

from sayonce.domain.plan import SECTION_WORDS, Section
from sayonce.domain.search_limits import WORDS_UNDER_HEADING
from sayonce.llm.backend import Reply
from sayonce.text.document import Document
from sayonce.text.meaning import Embedder


def in_pieces(section: Section, embedder: Embedder) -> list[Section]:
    """Each has a run of the points, their share of the words, and the items that they cover."""
    points = section.points
    if section.words <= WORDS_UNDER_HEADING:
        return [section]
    count = min(ceil(section.words / SECTION_WORDS), len(points))
    edges = (len(points) * edge // count for edge in range(count + 1))
    runs = [points[start:end] for start, end in pairwise(edges)]

    def owner(item: str) -> tuple[str, ...]:
        return max(runs, key=lambda run: embedder.closest(item, run))

    return [
        section.but(
            points=run,
            words=ceil(section.words * len(run) / len(points)),
            covers=tuple(item for item in section.covers if owner(item) == run),
        )
        for run in runs
    ]


def under_its_subheading(read: Callable[[Reply], str], section: Section, reply: Reply) -> str:
    """`read` drops the headings that a reply opens with, but a later piece needs its own."""
    opening = takewhile(lambda block: not block.is_prose, Document.parse(reply.text).blocks)
    headings = [block.text for block in opening if block.kind == "heading"]
    own = [text for text in headings if section.heading.casefold() not in text.casefold()]
    return f"### {own[-1]}\n\n{read(reply)}" if own else read(reply)
