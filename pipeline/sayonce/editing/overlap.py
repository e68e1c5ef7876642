"""How much each section repeats the ones before it, for the report's heat map."""

import numpy as np

from sayonce.domain.finding import Overlap
from sayonce.editing.checks.restatement import comparable
from sayonce.editing.subject import Subject

_REPEAT = 0.75


def measure_overlap(subject: Subject) -> Overlap:
    parts = subject.document.parts
    texts: list[list[str]] = [[] for _ in parts]
    for sentence in comparable(subject):
        texts[sentence.section].append(sentence.text)
    vectors = [subject.embedder.embed(section) for section in texts]

    def nearest(later: int, earlier: int) -> list[float]:
        scores = vectors[later] @ vectors[earlier].T
        scores = np.tril(scores, -1) if later == earlier else scores
        return list(scores.max(axis=1, initial=0))

    cells = [[nearest(i, j) for j in range(i + 1)] for i in range(len(parts))]
    return Overlap(
        headings=tuple(part.heading for part in parts),
        repeats=tuple(tuple(sum(int(s >= _REPEAT) for s in cell) for cell in row) for row in cells),
        closest=tuple(tuple(float(max(cell, default=0)) for cell in row) for row in cells),
    )
