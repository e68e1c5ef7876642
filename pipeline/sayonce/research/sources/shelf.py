"""Keeps each source's passages and their embeddings, under the hash of its content."""

import asyncio
import hashlib
from contextlib import suppress
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from sayonce.domain.evidence import Passage
from sayonce.errors import SayonceError
from sayonce.research.sources.extraction import extract_passages
from sayonce.text.files import write_whole
from sayonce.text.meaning import Embedder
from sayonce.text.retrieval import searched_text

_FORMAT = 5  # raise it when extraction changes, so that sources are read again
_PASSAGES = TypeAdapter(list[Passage])
_AT_A_TIME = 32  # a thread cannot be stopped, and so Ctrl-C waits for this many


class Shelf:
    """An entry is one line of JSON, and then the vectors' bytes."""

    def __init__(self, cache: Path, embedder: Embedder) -> None:
        self._folder = cache / "sources"
        self._embedder = embedder
        self._new: dict[Path, list[Passage]] = {}
        self._filling = asyncio.Lock()

    def passages(self, data: bytes, media_type: str, name: str, url: str = "") -> list[Passage]:
        """As `extract_passages`. Those of a new source are embedded and kept by `fill`."""
        digest = hashlib.sha256(f"{_FORMAT} {self._embedder.name} {media_type}\n".encode())
        digest.update(data)
        entry = self._folder / digest.hexdigest()
        try:
            passages = self._take(entry)
        except (OSError, ValueError):  # new, or damaged
            passages = self._new[entry] = extract_passages(data, media_type)
        return [passage.but(title=passage.title or name, url=url) for passage in passages]

    async def fill(self) -> None:
        """In a thread, since this is nine tenths of the time that reading sources takes."""
        async with self._filling:
            for entry, passages in list(self._new.items()):
                texts = [searched_text(passage) for passage in passages]
                for start in range(0, len(texts), _AT_A_TIME):
                    await asyncio.to_thread(self._embedder.embed, texts[start : start + _AT_A_TIME])
                vectors = self._embedder.embed(texts)
                with suppress(OSError, SayonceError):  # a full cache costs only the next run's time
                    self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
                    write_whole(entry, _PASSAGES.dump_json(passages) + b"\n" + vectors.tobytes())
                del self._new[entry]

    def _take(self, entry: Path) -> list[Passage]:
        listing, _, numbers = entry.read_bytes().partition(b"\n")
        passages = _PASSAGES.validate_json(listing)
        self._embedder.recall(
            [searched_text(passage) for passage in passages], np.frombuffer(numbers, np.float32)
        )
        return passages
