"""Finds passages by keywords and by meaning together."""

import logging
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from sayonce.domain.evidence import Passage
from sayonce.text.meaning import Embedder, Vectors
from sayonce.text.words import stems_in_order

RELEVANT = 0.25
"""The score below which a passage is seldom about the query at all."""
_KEYWORD_WEIGHT = 0.3
_MATCHED_IN_FULL = 0.4  # what BM25 gives a word that a passage of average length holds once


def searched_text(passage: Passage) -> str:
    """Without the title, which may be the file's name, so that a renamed file is still indexed."""
    return f"{passage.place}\n{passage.text}".strip()


class Index:
    """Scores run from about 0 to 1 whatever the passages are, so that one threshold serves."""

    def __init__(self, passages: Sequence[Passage], embedder: Embedder) -> None:
        self.passages = tuple(dict.fromkeys(passages))
        self._embedder = embedder

    def search(self, query: str, count: int, least: float = 0) -> list[Passage]:
        """Up to `count` passages that score over `least`, the best first."""
        scores = self.scores(query)
        best = np.argsort(-scores, kind="stable")[:count]
        return [self.passages[at] for at in best if scores[at] > least]

    def scores(self, query: str) -> Vectors:
        if not self.passages:
            return np.zeros(0, np.float32)
        meaning = self.vectors @ self._embedder.embed([query])[0]
        mixed = (1 - _KEYWORD_WEIGHT) * meaning + _KEYWORD_WEIGHT * self.keyword_scores(query)
        return np.asarray(mixed.round(4), np.float32)  # so that CPUs agree on the order

    def keyword_scores(self, query: str) -> Vectors:
        """BM25, as a share of what a passage with each of the query's words would get."""
        bm25, total = self._bm25, len(self.passages)
        words = list(dict.fromkeys(stems_in_order(query)))
        known = bm25.get_tokens_ids(words)
        if not known:
            return np.zeros(total, np.float32)
        starts = bm25.scores["indptr"]
        uses = np.ones(len(words))  # a word that no passage has counts as the rarest
        uses[: len(known)] = [starts[at + 1] - starts[at] for at in known]
        full = _MATCHED_IN_FULL * np.log1p((total - uses + 0.5) / (uses + 0.5)).sum()
        return np.asarray(np.minimum(1, bm25.get_scores_from_ids(known) / full), np.float32)

    @cached_property
    def vectors(self) -> Vectors:
        return self._embedder.embed([searched_text(passage) for passage in self.passages])

    @cached_property
    def _bm25(self) -> Any:
        import bm25s

        logging.getLogger("bm25s").setLevel(logging.WARNING)  # it sets itself to DEBUG
        bm25 = bm25s.BM25(method="lucene")
        texts = (f"{passage.title}\n{searched_text(passage)}" for passage in self.passages)
        bm25.index([stems_in_order(text) or [""] for text in texts], show_progress=False)
        return bm25
