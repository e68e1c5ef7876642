"""How much each section repeats the ones before it, for the report's heat map."""

from collections import Counter

import numpy as np

from sayonce.domain.finding import Overlap
from sayonce.editing.checks.restatement import comparable, suspect_pairs
from sayonce.editing.subject import Subject


def measure_overlap(subject: Subject) -> Overlap:
    parts = subject.document.parts
    texts: list[list[str]] = [[] for _ in parts]
    for sentence in comparable(subject):
        texts[sentence.section].append(sentence.text)
    vectors = [subject.embedder.embed(section) for section in texts]
    repeats = Counter(
        tuple(sorted((pair.earlier.section, pair.later.section)))
        for pair in suspect_pairs(subject)
        if pair.certain or subject.verdicts.get(pair.texts)
    )

    def closest(later: int, earlier: int) -> float:
        scores = vectors[later] @ vectors[earlier].T
        return float((np.tril(scores, -1) if later == earlier else scores).max(initial=0))

    rows = range(len(parts))
    return Overlap(
        headings=tuple(part.heading for part in parts),
        repeats=tuple(tuple(repeats[j, i] for j in range(i + 1)) for i in rows),
        closest=tuple(tuple(closest(i, j) for j in range(i + 1)) for i in rows),
    )
