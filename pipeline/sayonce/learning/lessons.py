"""Adds what recent changes teach to the file of house lessons, and leaves its other lines be."""

import datetime
import logging
import re
from collections.abc import Sequence
from pathlib import Path

from sayonce.learning.habits import habits
from sayonce.learning.hindsight import Hindsight, Triple
from sayonce.llm.backend import Reply
from sayonce.llm.gateway import Gateway, Shape
from sayonce.llm.replies import read_list
from sayonce.templating import Templates
from sayonce.text.files import write_whole
from sayonce.text.lessons import lessons_in, read_lessons_file
from sayonce.text.meaning import Embedder
from sayonce.text.words import capitalised, count_words, stems

log = logging.getLogger(__name__)

MOST_LESSONS = 30
_MOST_DISTILLED = 5
_MOST_SHOWN = 20
_LONGEST_WORDS = 30
_SAME = 0.75
_PARTICULAR = re.compile(r"\d|\b(this|that|here|section|paragraph|add|mention|remove)\b", re.I)
_MARK = re.compile(r"\n*<!-- Learned from changes up to (\S+) -->\n*")


async def learn_lessons(
    articles: Sequence[Hindsight],
    file: Path,
    gateway: Gateway,
    embedder: Embedder,
    templates: Templates,
) -> list[str]:
    """The lessons added. Each change is read once, so a lesson that a person deletes stays gone."""
    text = read_lessons_file(file) or templates.render("prompts/learn/lessons.md")
    known, since = lessons_in(text), _marked_time(text)
    fresh = [(a, triple) for a in articles for triple in a.triples if triple.created > since]
    if not fresh:
        return []
    counted = [lesson for lesson in habits(articles, since) if lesson not in known]
    if gateway.small:
        distilled = _general_feedback(fresh)
    else:
        distilled = await _distilled(gateway, fresh, [*known, *counted])
    brief = [lesson for lesson in distilled if count_words(lesson) <= _LONGEST_WORDS]
    new = [*counted, *embedder.distinct(brief, _SAME, [*known, *counted])[:_MOST_DISTILLED]]
    added = new[: max(0, MOST_LESSONS - len(known))]
    if len(added) < len(new):  # the mark stays, so that the rest are offered again
        log.warning("%s is full at %d lessons. Delete some, and learn again.", file, MOST_LESSONS)
    else:
        since = max(triple.created for _, triple in fresh) + 1e-3
    kept = _MARK.sub("\n", text).rstrip() + "\n" * (not known)
    mark = datetime.datetime.fromtimestamp(since, datetime.UTC).isoformat()
    lines = [kept, *(f"- {lesson}" for lesson in added), ""]
    write_whole(file, "\n".join(lines) + f"\n<!-- Learned from changes up to {mark} -->\n")
    return added


def _marked_time(text: str) -> float:
    try:
        return datetime.datetime.fromisoformat(_MARK.findall(text)[-1]).timestamp()
    except (IndexError, ValueError):
        return 0


async def _distilled(
    gateway: Gateway, fresh: Sequence[tuple[Hindsight, Triple]], known: Sequence[str]
) -> list[str]:
    """From the newest that fit the context."""
    shown = [triple for _, triple in fresh[-_MOST_SHOWN:]]
    shape = Shape(60 * _MOST_DISTILLED, temperature=0.2)
    for skipped in range(len(shown)):
        task = gateway.user(
            "learn/distil", triples=shown[skipped:], known=known, count=_MOST_DISTILLED
        )
        if gateway.room(task, reply_tokens=shape.max_tokens) >= 0:
            return await gateway.ask("learn/distil", task, shape=shape, read=_read_lessons)
    return []


def _read_lessons(reply: Reply) -> list[str]:
    return [] if re.match(r"\W*none\b", reply.text, re.IGNORECASE) else read_list(reply)


def _general_feedback(fresh: Sequence[tuple[Hindsight, Triple]]) -> list[str]:
    """A small model cannot generalise. An editor's own words serve, if they fit any article."""
    said = {triple.feedback: article for article, triple in fresh if triple.feedback}
    return [
        capitalised(" ".join(feedback.split()))
        for feedback, article in said.items()
        if not _PARTICULAR.search(feedback)
        and not stems(feedback) & stems(" ".join([article.brief.topic, *_headings(article)]))
    ]


def _headings(article: Hindsight) -> list[str]:
    return [part.heading for part in article.final.parts]
