"""Keeps each source's passages and their embeddings, under the hash of its content."""

import hashlib
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from sayonce.domain.evidence import Passage
from sayonce.research.sources.extraction import extract_passages
from sayonce.text.files import write_whole
from sayonce.text.meaning import Embedder
from sayonce.text.retrieval import searched_text

_FORMAT = 4  # raise it when extraction changes, so that sources are read again
_PASSAGES = TypeAdapter(list[Passage])


class Shelf:
    """An entry is one line of JSON, and then the vectors' bytes."""

    def __init__(self, cache: Path, embedder: Embedder) -> None:
        self._folder = cache / "sources"
        self._embedder = embedder

    def passages(self, data: bytes, media_type: str, name: str, url: str = "") -> list[Passage]:
        """As `extract_passages`. The embedder then knows every one of them."""
        digest = hashlib.sha256(f"{_FORMAT} {self._embedder.name} {media_type}\n".encode())
        digest.update(data)
        entry = self._folder / digest.hexdigest()
        try:
            passages = self._take(entry)
        except (OSError, ValueError):  # new, or damaged
            passages = extract_passages(data, media_type)
            vectors = self._embedder.embed([searched_text(passage) for passage in passages])
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            write_whole(entry, _PASSAGES.dump_json(passages) + b"\n" + vectors.tobytes())
        return [passage.but(title=passage.title or name, url=url) for passage in passages]

    def _take(self, entry: Path) -> list[Passage]:
        listing, _, numbers = entry.read_bytes().partition(b"\n")
        passages = _PASSAGES.validate_json(listing)
        self._embedder.recall(
            [searched_text(passage) for passage in passages], np.frombuffer(numbers, np.float32)
        )
        return passages
