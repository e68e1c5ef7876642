"""Parts a long section where it needs a subheading, so that the pieces are written at once."""

from itertools import pairwise
from math import ceil

from sayonce.domain.plan import SECTION_WORDS, Section
from sayonce.domain.search_limits import WORDS_UNDER_HEADING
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
