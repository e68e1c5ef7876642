"""Writes down what one goal's passages say."""

import re
from collections.abc import Sequence
from functools import partial

from sayonce.domain.evidence import Note, Passage
from sayonce.llm.backend import Reply
from sayonce.llm.gateway import Shape, UnusableReplyError
from sayonce.research.agent.bench import Bench
from sayonce.research.agent.grounding import resting_on, sentences_of
from sayonce.research.agent.trail import Trail
from sayonce.text.meaning import Embedder
from sayonce.text.sentences import is_whole

_MARKS = re.compile(r"\s*\[\^?(\d+(?:\s*,\s*\d+)*)\]")
_MARKS_AFTER_STOP = re.compile(rf"([.!?。])((?:{_MARKS.pattern})+)")
_LEAD = re.compile(r"^(?:[-*•]\s+|\d+[.)]\s+|(?:final )?answer:\s*)", re.IGNORECASE | re.MULTILINE)
_QUOTED = re.compile(r'^"([^"]*)"?$')
_SHAPE = Shape(400, temperature=0.2)
_SMALL_SHAPE = Shape(60, temperature=0, stop=("\n",), enough_words=8)


def says_none(text: str) -> bool:
    return bool(re.match(r"\W*(?:(?i:answer:)\W*)?(?:NONE\b|None\W*$)", text))


async def write_note(bench: Bench, trail: Trail) -> Note | None:
    """In the model's words where they keep to the passages, and otherwise in their own."""
    if not trail.passages or says_none(trail.answer):
        return None
    if note := _grounded(trail.answer, trail, bench.embedder):
        return note
    prompt = bench.gateway.user("agent_note", goal=trail.goal, passages=trail.passages)
    shape = _SMALL_SHAPE if bench.gateway.small else _SHAPE
    text = await bench.ask("note", prompt, shape=shape, read=_read) or ""
    if says_none(text):
        return None
    note = _grounded(text, trail, bench.embedder) or _quoted(trail, bench.embedder)
    if note and bench.gateway.small and bench.topic:
        # Its one sentence uses one result, and an article has room for the others.
        return note.but(passages=tuple(dict.fromkeys([*note.passages, *trail.passages])))
    return note


def _read(reply: Reply) -> str:
    if not (sentences := _marked_sentences(_QUOTED.sub(r"\1", reply.text.strip()))):
        raise UnusableReplyError("it was empty")
    return "\n".join(sentences[:-1] if reply.cut_off and not is_whole(sentences[-1]) else sentences)


def _marked_sentences(text: str) -> list[str]:
    """Each with its own passages' numbers, though they were written after the full stop."""
    return sentences_of(_MARKS_AFTER_STOP.sub(r"\2\1", _LEAD.sub("", text)))


def _grounded(text: str, trail: Trail, embedder: Embedder) -> Note | None:
    known = trail.passages
    kept: dict[str, list[Passage]] = {}
    for marked in _marked_sentences(text):
        numbers = [int(number) for mark in _MARKS.findall(marked) for number in mark.split(",")]
        cited = [known[number - 1] for number in numbers if 1 <= number <= len(known)]
        sentence = _MARKS.sub("", marked)
        rests = partial(resting_on, sentence, goal=trail.goal, embedder=embedder)
        if passages := cited if rests(cited) else rests(known):
            kept[sentence] = passages
    return _note(trail.goal, list(kept), [each for group in kept.values() for each in group])


def _quoted(trail: Trail, embedder: Embedder) -> Note | None:
    """The sentence nearest to the goal in each step's best passage."""
    passages = list(dict.fromkeys(step.passages[0] for step in trail.steps if step.passages))
    nearest = (
        max(sentences_of(passage.text), key=lambda s: round(embedder.closest(trail.goal, [s]), 3))
        for passage in passages
    )
    return _note(trail.goal, [s if is_whole(s) else f"{s}." for s in nearest], passages)


def _note(goal: str, sentences: Sequence[str], passages: Sequence[Passage]) -> Note | None:
    distinct = tuple(dict.fromkeys(passages))
    return Note(question=goal, text=" ".join(sentences), passages=distinct) if sentences else None
