"""Turns gaps in the evidence into follow-up goals, and critiques each before it is pursued."""

import re
from collections.abc import Sequence
from itertools import compress

from sayonce.domain.evidence import Note
from sayonce.llm.backend import Reply
from sayonce.llm.gateway import Shape, UnusableReplyError
from sayonce.llm.replies import read_list
from sayonce.llm.together import together
from sayonce.research.agent.bench import Bench
from sayonce.research.agent.notes import says_none

_AT_A_TIME = 2
_SAME_GOAL = 0.9
_ON_THE_QUESTION = 0.3


async def follow_ups(bench: Bench, goals: Sequence[str], notes: Sequence[Note]) -> list[str]:
    """`goals` are those set so far, the reader's question first."""
    gateway, question = bench.gateway, goals[0]
    if gateway.small and (notes or len(goals) > 1):
        return []  # it sees a gap in any answer, and so gets one round, when there is none
    prompt = gateway.user(
        "agent_gaps", topic=bench.topic, goals=goals, notes=notes, count=_AT_A_TIME
    )
    tokens = 50 if gateway.small else 150
    shape = Shape(tokens, 0.3, "1.", (f"\n{_AT_A_TIME + 1}.",))
    proposed = await bench.ask("gaps", prompt, shape=shape, read=_read_goals) or []
    new = bench.embedder.distinct(proposed[:_AT_A_TIME], _SAME_GOAL, known=goals)
    known = [question, *(note.text for note in notes)]
    near = [goal for goal in new if bench.embedder.closest(goal, known) >= _ON_THE_QUESTION]
    if gateway.small:
        return near
    with bench.shared(len(near)) as shares:
        verdicts = await together(
            _survives_critique(share, question, notes, goal)
            for share, goal in zip(shares, near, strict=True)
        )
    return list(compress(near, verdicts))


def _read_goals(reply: Reply) -> list[str]:
    return [] if says_none(reply.text.removeprefix("1.")) else read_list(reply)


async def _survives_critique(bench: Bench, question: str, notes: Sequence[Note], goal: str) -> bool:
    prompt = bench.gateway.user("agent_critique", question=question, notes=notes, goal=goal)
    return bool(await bench.ask("critique", prompt, shape=Shape(150, 0.2), read=_read_verdict))


def _read_verdict(reply: Reply) -> bool:
    """The last word counts, since the reasons before it may hold either."""
    if not (verdicts := re.findall(r"\b(pursue|drop)\b", reply.text.lower())):
        raise UnusableReplyError("it gave no verdict")
    return bool(verdicts[-1] == "pursue")
