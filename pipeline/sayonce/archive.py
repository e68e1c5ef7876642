"""The articles written so far, searched by meaning, so that no new one says them again."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from heapq import nlargest
from itertools import chain, islice, zip_longest
from typing import TypeVar

import numpy as np
from pydantic import TypeAdapter

from sayonce.domain.earlier import Earlier
from sayonce.domain.job import Job
from sayonce.domain.revision import POST, digest_of
from sayonce.llm.desk import Desk
from sayonce.store.jobs import Jobs
from sayonce.store.vectors import StoredVectors, Subject
from sayonce.text.document import Document
from sayonce.text.meaning import Embedder, Vectors
from sayonce.text.words import plain, stems

log = logging.getLogger(__name__)
T = TypeVar("T")

NEAR_DUPLICATE = 0.77
_MOST_EARLIER = 2
_MOST_SENTENCES = 60
_SENTENCE_WORDS = 40
_BATCH = 500  # stored as they come, so that an interrupted first search is not lost
_MOST_UNREAD = 64  # half a second's work; later runs read the rest
_TITLE = "title-"
_EARLIER = TypeAdapter(tuple[Earlier, ...])


class Archive:
    def __init__(self, jobs: Jobs, embedder: Embedder, language: str, about: str = "") -> None:
        """Given the one topic that it will be asked `about`, it never keeps a run waiting."""
        self._about = about
        self._jobs = jobs
        self._embedder = embedder
        self._stored = StoredVectors(jobs.database, language)

    def newest(self) -> Iterator[Job]:
        return self._standing(self._index[0])

    def like(self, topic: str, least: float = NEAR_DUPLICATE) -> Iterator[Earlier]:
        """The articles on nearly the same topic, the nearest first. The newer wins a tie."""
        ids, vectors = self._index
        if not ids:
            return
        wanted = self._embedder.embed([topic])[0]
        scores = (vectors.reshape(-1, len(wanted)) @ wanted).reshape(-1, 2).max(axis=1).round(2)
        order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= least)]
        near = {ids[place]: min(1, round(float(scores[place]), 2)) for place in order}
        for job in self._standing(near):
            yield Earlier(id=job.id, title=job.title, similarity=near[job.id])

    def text_of(self, article: str) -> Document:
        """As it stands now, with whatever a person has changed."""
        latest = self._jobs.revisions(article).latest(POST)
        language = self._jobs.get(article).brief.language
        return Document.parse(latest.text if latest else "", language, section_level=2)

    def read(self, earlier: Earlier, sentences: int) -> Earlier:
        """With what it says. Every section has its turn before any has a second."""
        text = self.text_of(earlier.id)
        sections = text.parts[1:-1] or text.parts  # the first and the last only frame the rest
        openers = ([text.split(block)[:1] for block in part.prose] for part in sections)
        in_turn = chain.from_iterable(chain.from_iterable(zip_longest(*openers, fillvalue=())))
        says = (" ".join(plain(sentence).split()[:_SENTENCE_WORDS]) for sentence in in_turn)
        headings = tuple(part.heading for part in sections if part.heading)
        return earlier.but(headings=headings, says=tuple(islice(says, sentences)))

    def remember(self, titles: Sequence[str]) -> None:
        """Give the embedder these texts' vectors, from the database if it has met them before."""
        keys = {title: _TITLE + digest_of(title.encode())[:32] for title in titles}
        stored = self._stored.under(_TITLE)
        for batch in _batches([title for title, key in keys.items() if key not in stored]):
            packed = map(_packed, self._embedder.embed(batch))
            new = dict(zip(map(keys.__getitem__, batch), packed, strict=True))
            self._stored.add(new)
            stored |= new
        self._embedder.recall(list(keys), _unpacked(stored[key] for key in keys.values()))

    @cached_property
    def _index(self) -> tuple[list[str], Vectors]:
        """The articles' ids, and end to end the vectors of each one's topic and title."""
        unread = self._stored.articles_without()
        if self._about and len(unread) > _MOST_UNREAD:
            unread = _likeliest(unread, self._about)
        if len(unread) > _BATCH:
            log.info("Reading %s earlier articles into memory, this once.", f"{len(unread):,}")
        for batch in _batches(unread):
            self._embedder.embed([text for _, texts in batch for text in texts])
            self._stored.add({key: _packed(self._embedder.embed(texts)) for key, texts in batch})
        stored = self._stored.of_articles()
        return list(stored), _unpacked(stored.values())

    def _standing(self, ids: Iterable[str]) -> Iterator[Job]:
        return (job for job in map(self._jobs.get, ids) if job.verdict != "rejected")


async def with_earlier(desk: Desk, jobs: Jobs, job: Job) -> Desk:
    """For planning. Journalled, since the archive may have grown by the time a run is resumed."""

    async def search() -> str:
        archive = Archive(jobs, desk.embedder, job.brief.language, about=job.brief.topic)
        found = list(islice(others(archive.like(job.brief.topic)), _MOST_EARLIER))
        room = _MOST_SENTENCES
        if found and not desk.gateway.small:  # a small model is not shown them
            room = min(room, desk.gateway.context_tokens // 400 // len(found))
        return _EARLIER.dump_json(tuple(archive.read(one, room) for one in found)).decode()

    def others(found: Iterable[Earlier]) -> Iterator[Earlier]:
        """The same topic with the same seed asks for the same article, and so is only warned."""
        for earlier in found:
            if _is_rerun(job, jobs.get(earlier.id)):
                log.warning("This brief duplicates %s, and has its seed too.", earlier.name)
            else:
                yield earlier

    found = _EARLIER.validate_json(await desk.gateway.once("plan/archive", job.id, search))
    for earlier in found:
        log.warning(
            "This brief nearly duplicates %s. The plan is told what that says.", earlier.name
        )
    return replace(desk, earlier=found)


def _is_rerun(job: Job, earlier: Job) -> bool:
    return (job.brief.topic, job.seed) == (earlier.brief.topic, earlier.seed)


def _likeliest(subjects: Sequence[Subject], topic: str) -> list[Subject]:
    """Those that share most words with the topic, and all in other languages, which are free."""
    wanted = stems(topic)

    def shared(subject: Subject) -> float:
        return max(
            len(own & wanted) / (len(own | wanted) or 1) for own in map(stems, subject.texts)
        )

    nearest = nlargest(_MOST_UNREAD, (each for each in subjects if each.texts), key=shared)
    return nearest + [each for each in subjects if not each.texts]


def _batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))


def _packed(vectors: Vectors) -> bytes:
    return vectors.astype("<f2").tobytes()


def _unpacked(packed: Iterable[bytes]) -> Vectors:
    return np.frombuffer(b"".join(packed), "<f2").astype(np.float32)
