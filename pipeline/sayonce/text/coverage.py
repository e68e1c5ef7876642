"""Whether a text makes a point, covers a subject, or strays into one."""

from collections.abc import Sequence

from sayonce.text.meaning import Embedder
from sayonce.text.words import share_mentioned, stems

_POINT_MADE = 0.55
_SUBJECT_COVERED = 0.65
_SUBJECT_TOUCHED = 0.7


def makes_point(point: str, sentences: Sequence[str], embedder: Embedder) -> bool:
    # Good prose often spreads a point over sentences, none of which resembles it alone.
    return (
        embedder.closest(point, sentences) >= _POINT_MADE
        or share_mentioned(point, " ".join(sentences)) >= 0.6
    )


def covers(subject: str, sentences: Sequence[str], embedder: Embedder) -> bool:
    """Stricter than `makes_point`: a subject that names three things needs all three."""
    share = share_mentioned(subject, " ".join(sentences))
    if share >= 0.75 or (embedder.is_english and len(stems(subject)) > 3):
        return share >= 0.75
    return embedder.closest(subject, sentences) >= _SUBJECT_COVERED


def strays_into(subjects: Sequence[str], text: str, embedder: Embedder) -> str | None:
    """The first of the subjects that a sentence or heading is about."""
    for subject in subjects:
        if share_mentioned(subject, text) == 1:
            return subject
        if embedder.closest(subject, [text]) >= _SUBJECT_TOUCHED:
            return subject
    return None
