"""A house voice, measured from sample posts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from sayonce.errors import SayonceError
from sayonce.text.document import Document
from sayonce.text.files import MAX_POST_BYTES, read_text
from sayonce.text.words import count_words

CONTRACTION = re.compile(r"\b\w+(?:n['’]t|['’](?:re|ve|ll|m))\b|\b(?:it|that|there)['’]s\b", re.I)
_EXCERPT_WORDS = 70


@dataclass(frozen=True)
class Voice:
    sentence_words: int
    uses_contractions: bool
    excerpt: str


def measure_voice(samples: Sequence[Path], language: str) -> Voice | None:
    if not samples:
        return None
    documents = [Document.parse(read_text(file, MAX_POST_BYTES), language) for file in samples]
    sentences = [sentence.text for document in documents for sentence in document.sentences]
    if not sentences:
        raise SayonceError("The voice_samples in sayonce.toml hold no prose. Name whole posts.")
    paragraphs = [block for document in documents for block in document.blocks if block.is_prose]
    return Voice(
        sentence_words=round(mean(map(count_words, sentences))),
        uses_contractions=any(map(CONTRACTION.search, sentences)),
        excerpt=min(paragraphs, key=lambda block: abs(block.words - _EXCERPT_WORDS)).text,
    )
