"""Whether a text makes a point, covers a subject, or strays into one."""

import re
from collections.abc import Sequence

from sayonce.text.meaning import Embedder
from sayonce.text.words import share_mentioned, stems

_POINT_MADE = 0.55
_SUBJECT_COVERED = 0.6
_SUBJECT_TOUCHED = 0.7
_LISTING = re.compile(r"[,;] | (?:and|or|versus|vs\.?) |\b(?:compared|explained)$", re.IGNORECASE)


def makes_point(point: str, sentences: Sequence[str], embedder: Embedder) -> bool:
    # Good prose often spreads a point over sentences, none of which resembles it alone.
    return (
        embedder.closest(point, sentences) >= _POINT_MADE
        or share_mentioned(point, " ".join(sentences)) >= 0.6
    )


def facets(subject: str) -> list[str]:
    """The things that a subject lists: "A, B and C compared" has three."""
    return [facet.strip() for facet in _LISTING.split(subject) if stems(facet)] or [subject]


def names(facet: str, text: str) -> bool:
    return share_mentioned(facet, text) > 0.6


def uncovered(subject: str, sentences: Sequence[str], embedder: Embedder) -> list[str]:
    """The subject's facets that no sentence names or is about."""
    return [
        facet
        for facet in facets(subject)
        if not any(names(facet, sentence) for sentence in sentences)
        and embedder.closest(facet, sentences) < _SUBJECT_COVERED
    ]


def strays_into(subjects: Sequence[str], text: str, embedder: Embedder) -> str | None:
    """The first of the subjects that a sentence or heading is about."""
    for subject in subjects:
        if share_mentioned(subject, text) == 1:
            return subject
        if embedder.closest(subject, [text]) >= _SUBJECT_TOUCHED:
            return subject
    return None
