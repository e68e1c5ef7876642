"""Turns the bytes of a document into passages that remember their place."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from sayonce.domain.evidence import Passage
from sayonce.research.sources.formats import MEDIA_TYPES, READERS, UnreadableError, legible
from sayonce.text.sentences import is_whole
from sayonce.text.words import count_words

_SHORTEST, _LONGEST = 300, 800  # characters: a paragraph's worth, and what the embedder reads
_FEWEST_WORDS = 3
_LONGEST_LABEL = 150
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?![a-z])|(?<=[。！？])")
# Word and printer drivers put the file's own path in a PDF's title.
_FILE_NAME = re.compile(r"\\|^[/~]|^file:|\.(?:docx?|odt|dvi|tex|pdf|indd)$|^untitled$", re.I)


def media_type_of(url: str, content_type: str) -> str:
    """Servers send many documents as plain text or as bytes, and then the name knows better."""
    sent = content_type.partition(";")[0].strip().lower()
    named = MEDIA_TYPES.get(PurePosixPath(urlsplit(url).path).suffix.lower())
    return named if named and (sent == "text/plain" or sent not in READERS) else sent


def extract_passages(data: bytes, media_type: str, name: str = "", url: str = "") -> list[Passage]:
    """`name` is the title of a document that has none of its own."""
    if media_type not in READERS:
        raise UnreadableError("it is not Markdown, text, HTML, PDF or DOCX")
    try:
        own_title, paragraphs = READERS[media_type](data)
        pieces = list(_pieces(paragraphs))
    except UnreadableError:
        raise
    except Exception as error:  # parsers of damaged files raise nearly anything
        raise UnreadableError(f"it is damaged or locked ({_label(str(error))})") from error
    if not pieces:
        scanned = "; if it is a scan, run OCR on it" if media_type == "application/pdf" else ""
        raise UnreadableError(f"it has no text{scanned}")
    title = name if _FILE_NAME.search(own_title.strip()) else _label(own_title) or name
    return [
        Passage(title=title, place="" if place == title else place, url=url, text=text)
        for place, text in pieces
    ]


def _pieces(paragraphs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Short paragraphs of one place are joined, and long ones parted between sentences."""
    for place, group in groupby(paragraphs, key=lambda paragraph: paragraph[0]):
        parts = [part for _, text in group for part in _parted(_tidied(text))]
        for text in _packed(parts, "\n", _SHORTEST):
            if count_words(text) >= _FEWEST_WORDS:
                yield _label(place), text


def _parted(paragraph: str) -> list[str]:
    if len(paragraph) <= _LONGEST:
        return [paragraph] if paragraph else []
    sentences = _SENTENCE_END.split(paragraph)
    lines = (line for sentence in sentences for line in textwrap.wrap(sentence, _LONGEST))
    return _packed(lines, " ", (_SHORTEST + _LONGEST) // 2)


def _packed(texts: Iterable[str], joint: str, enough: int) -> list[str]:
    packs: list[str] = []
    for text in texts:
        is_afterthought = len(text) < _SHORTEST // 2 and is_whole(text)
        is_open = packs and (len(packs[-1]) < enough or is_afterthought)
        if is_open and len(packs[-1]) + len(text) < _LONGEST:
            packs[-1] += joint + text
        else:
            packs.append(text)
    return packs


def _tidied(text: str) -> str:
    return " ".join(legible(text).split())


def _label(text: str) -> str:
    return _tidied(text).rstrip(" ¶")[:_LONGEST_LABEL]
