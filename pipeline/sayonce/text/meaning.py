"""Sentence embeddings: how close two texts are in meaning."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sayonce.domain.language import is_english
from sayonce.runtime.checkpoint import GRAPH, convert

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_DIMENSIONS = 384
_MAX_TOKENS = 256
_BATCH = 32

Vectors = NDArray[np.float32]


class Embedder:
    """Embeds each text once. Vectors have unit length, so a dot product is a cosine."""

    def __init__(self, language: str, cache: Path) -> None:
        self.is_english = is_english(language)
        self.name = ENGLISH if self.is_english else MULTILINGUAL
        self._cache = cache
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
        tokenizer, network = _load(self.name, self._cache)
        by_length: dict[int, list[tuple[str, list[int]]]] = defaultdict(list)
        for text, encoding in zip(texts, tokenizer.encode_batch(texts), strict=True):
            by_length[len(encoding.ids)].append((text, encoding.ids))
        for length, group in by_length.items():
            for start in range(0, len(group), _BATCH):
                batch, tokens = zip(*group[start : start + _BATCH], strict=True)
                vectors = network([np.array(tokens), np.arange(length)[None]])[0]
                vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
                self._known.update(zip(batch, vectors, strict=True))


@cache
def _load(name: str, cache_folder: Path) -> tuple[Any, Any]:
    import openvino
    from tokenizers import Tokenizer

    from sayonce.runtime.encoder import build_encoder

    folder = convert(name, cache_folder, build_encoder)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MAX_TOKENS)
    # Full precision, so that a threshold falls the same way on every CPU and in every batch.
    options = {"INFERENCE_PRECISION_HINT": "f32"}
    return tokenizer, openvino.Core().compile_model(folder / GRAPH, "CPU", options)
