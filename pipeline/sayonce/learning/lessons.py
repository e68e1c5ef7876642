"""Adds what recent changes teach to the file of house lessons, and leaves its other lines be."""

import datetime
import logging
import re
from collections import defaultdict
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
from sayonce.text.words import capitalised, count_words, words_of

log = logging.getLogger(__name__)

MOST_LESSONS = 30
_MOST_DISTILLED = 5
_MOST_SHOWN = 20
_LONGEST_WORDS = 30
_SAME = 0.75
_RULE = re.compile(r"\b(always|never)\b", re.IGNORECASE)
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
    fresh = [triple for each in articles for triple in each.triples if triple.created > since]
    if not fresh:
        return []
    counted = [lesson for lesson in habits(articles, since) if lesson not in known]
    if gateway.small:
        distilled = _general_feedback(articles, since)
    else:
        distilled = await _distilled(gateway, fresh, [*known, *counted])
    brief = [lesson for lesson in distilled if count_words(lesson) <= _LONGEST_WORDS]
    new = [*counted, *embedder.distinct(brief, _SAME, [*known, *counted])[:_MOST_DISTILLED]]
    added = new[: max(0, MOST_LESSONS - len(known))]
    if len(added) < len(new):  # the mark stays, so that the rest are offered again
        log.warning("%s is full at %d lessons. Delete some, and learn again.", file, MOST_LESSONS)
    else:
        since = max(triple.created for triple in fresh) + 1e-3
    kept = _MARK.sub("\n", text).rstrip() + ("" if known else "\n")
    mark = datetime.datetime.fromtimestamp(since, datetime.UTC).isoformat()
    lines = [kept, *(f"- {lesson}" for lesson in added), ""]
    write_whole(file, "\n".join(lines) + f"\n<!-- Learned from changes up to {mark} -->\n")
    return added


def _marked_time(text: str) -> float:
    try:
        return datetime.datetime.fromisoformat(_MARK.findall(text)[-1]).timestamp()
    except (IndexError, ValueError):
        return 0


async def _distilled(gateway: Gateway, fresh: Sequence[Triple], known: Sequence[str]) -> list[str]:
    """From the newest that fit the context."""
    shown = sorted(fresh, key=lambda triple: triple.created)[-_MOST_SHOWN:]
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


def _general_feedback(articles: Sequence[Hindsight], since: float) -> list[str]:
    """A small model cannot generalise. An instruction serves if it is a rule, or is given again."""
    given: dict[str, set[int]] = defaultdict(set)
    recent: dict[str, str] = {}
    for number, article in enumerate(articles):
        for triple in article.triples:
            if triple.feedback and not triple.by_person:  # that would be a remark on approving
                key = " ".join(words_of(triple.feedback))
                given[key].add(number)
                if triple.created > since:
                    recent[key] = capitalised(" ".join(triple.feedback.split()))
    return [said for key, said in recent.items() if len(given[key]) > 1 or _RULE.search(said)]
