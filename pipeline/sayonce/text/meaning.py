"""Sentence embeddings: how close two texts are in meaning."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sayonce.domain.language import is_english
from sayonce.runtime.network import network

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_DIMENSIONS = 384
_PACK_TOKENS = 160  # attention grows with its square

Vectors = NDArray[np.float32]


class Embedder:
    """Embeds each text once. Vectors have unit length, so a dot product is a cosine."""

    def __init__(self, language: str, cache: Path) -> None:
        self.is_english = is_english(language)
        self.name = ENGLISH if self.is_english else MULTILINGUAL
        self.network = network("encoder", self.name, cache)
        self._known: dict[str, Vectors] = {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            self._learn(new)
        return np.array([self._known[text] for text in texts], np.float32).reshape(-1, _DIMENSIONS)

    def recall(self, texts: Sequence[str], vectors: Vectors) -> None:
        """Take the vectors that an earlier run worked out."""
        self._known.update(zip(texts, vectors.reshape(len(texts), _DIMENSIONS), strict=True))

    def similarities(self, rows: Sequence[str], columns: Sequence[str]) -> Vectors:
        return self.embed(rows) @ self.embed(columns).T

    def similarities_within(
        self, topic: str, rows: Sequence[str], columns: Sequence[str]
    ) -> Vectors:
        """Similarities with the topic taken out, since it makes all short phrases on it alike."""
        shared = self.embed([topic])
        left, right = (
            vectors - vectors @ shared.T @ shared for vectors in map(self.embed, (rows, columns))
        )
        norms = np.outer(np.linalg.norm(left, axis=1), np.linalg.norm(right, axis=1))
        return np.asarray(left @ right.T / np.maximum(norms, 1e-6))

    def closest(self, text: str, others: Sequence[str]) -> float:
        """The similarity of `text` to the nearest of `others`."""
        return float(self.similarities([text], others).max(initial=0))

    def distinct(self, texts: Sequence[str], limit: float, known: Sequence[str] = ()) -> list[str]:
        """The texts less similar than `limit` to each earlier one and to all that are known."""
        self.embed([*texts, *known])
        kept: list[str] = []
        for text in texts:
            if self.closest(text, [*known, *kept]) < limit:
                kept.append(text)
        return kept

    def _learn(self, texts: list[str]) -> None:
        encoded = dict(zip(texts, self.network.encode(texts), strict=True))
        for pack in _packs(encoded):
            lengths = [len(encoded[text]) for text in pack]
            vectors = self.network(
                np.concatenate([encoded[text] for text in pack])[None],
                np.concatenate([np.arange(length) for length in lengths])[None],
                np.eye(len(pack), dtype=np.float32).repeat(lengths, axis=1),
            )
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
            self._known.update(zip(pack, vectors, strict=True))


def _packs(encoded: dict[str, list[int]]) -> list[list[str]]:
    packs: list[list[str]] = []
    room = 0
    for text, tokens in encoded.items():
        if len(tokens) > room:
            packs.append([])
            room = _PACK_TOKENS
        packs[-1].append(text)
        room -= len(tokens)
    return packs
