"""Sorts the evidence: into the themes that it has, and under the headings of an outline."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from sayonce.domain.evidence import Passage
from sayonce.text.meaning import Embedder, Vectors
from sayonce.text.retrieval import Index

_ON_THE_SUBJECT = 0.2
_MOST_THEMES = 24
_THEME_PASSAGES = 7
_SAME_THEME = 0.25
_LAST_WEIGHT = 0.4  # of the passage that was ranked last, against 1 for the first
_EXEMPLARS = 3
_KEYWORD_WEIGHT = 0.2
_NEARLY_AS_FIT = 0.05  # a section may take a passage that suits another better by so much


class Themes:
    """What all the passages share is taken out of each, or the topic would drown the rest."""

    def __init__(self, index: Index, embedder: Embedder) -> None:
        self._index = index
        self._embedder = embedder
        self._hands: dict[tuple[str, ...], list[list[Passage]]] = {}

    @cached_property
    def found(self) -> list[list[Passage]]:
        """Groups of passages on one matter each, the richest first."""
        return [[self._index.passages[at] for at in group] for group in self._groups]

    def aptness(self, heading: str) -> Vectors:
        """How well a heading names each of the themes."""
        own = self._by_heading_alone(heading)
        return np.array([own[group].mean() for group in self._groups])

    def fit(self, heading: str) -> Vectors:
        """How well each passage suits a section. A heading is short, so its theme helps."""
        own = self._by_heading_alone(heading)
        best = np.argsort(-own, kind="stable")[:_EXEMPLARS].tolist()
        theme = self._groups[self.aptness(heading).argmax()]
        exemplars = self._vectors[theme if set(theme) & set(best) else best]
        likeness = (self._vectors @ exemplars.T).mean(axis=1)
        return np.asarray((((own + likeness) / 2) * self._weights**0.5).round(4))

    def deal(self, headings: Sequence[str]) -> list[list[Passage]]:
        """Each section's own passages, its best first. Sections pick in turn."""
        if not self._index.passages:
            return [[] for _ in headings]
        if (key := tuple(headings)) not in self._hands:
            fits = np.array([self.fit(heading) for heading in headings])
            # Where there is little, each passage goes to the section that suits it least badly.
            is_scarce = len(self._index.passages) <= _THEME_PASSAGES * len(headings)
            self._hands[key] = self._dealt(fits, -1 if is_scarce else _ON_THE_SUBJECT)
        return self._hands[key]

    def _dealt(self, fits: Vectors, least: float) -> list[list[Passage]]:
        hands: list[list[Passage]] = [[] for _ in fits]
        open_to = (fits >= least) & (fits >= fits.max(axis=0) - _NEARLY_AS_FIT)
        while open_to.any():
            for hand, fit, eligible in zip(hands, fits, open_to, strict=True):
                if eligible.any():
                    pick = np.where(eligible, fit, -np.inf).argmax()
                    hand.append(self._index.passages[pick])
                    open_to[:, pick] = False
        return hands

    def _by_heading_alone(self, heading: str) -> Vectors:
        meaning = self._vectors @ self._centred(self._embedder.embed([heading]))[0]
        keywords = self._index.keyword_scores(heading)
        return np.asarray((1 - _KEYWORD_WEIGHT) * meaning + _KEYWORD_WEIGHT * keywords)

    @cached_property
    def _groups(self) -> list[list[int]]:
        """Each is the densest neighbourhood that the ones before it have left."""
        alike, weights = self._vectors @ self._vectors.T, self._weights.copy()
        size = max(1, min(_THEME_PASSAGES, len(weights) // _THEME_PASSAGES))
        groups: list[list[int]] = []
        while len(groups) < _MOST_THEMES and weights.any():
            near = alike * weights
            richness = np.partition(near, -size)[:, -size:].sum(axis=1) * weights
            centre = int(np.where(weights > 0, richness, -np.inf).argmax())
            nearest = np.argsort(-near[centre], kind="stable")[:size].tolist()
            groups.append(list(dict.fromkeys([centre, *(at for at in nearest if weights[at])])))
            weights[groups[-1]] = 0
            weights[alike[groups[-1]].mean(axis=0) > _SAME_THEME] = 0
        return groups

    @cached_property
    def _weights(self) -> Vectors:
        """Passages come in the order of their bearing on the brief."""
        return np.geomspace(1, _LAST_WEIGHT, len(self._index.passages), dtype=np.float32)

    @cached_property
    def _vectors(self) -> Vectors:
        return self._centred(self._index.vectors)

    def _centred(self, vectors: Vectors) -> Vectors:
        # Short of the mean where passages are few, or a lone one would vanish.
        shared = self._index.vectors.sum(axis=0) / (len(self._index.passages) + 5)
        centred = vectors - shared
        return np.asarray(centred / np.linalg.norm(centred, axis=1, keepdims=True))
