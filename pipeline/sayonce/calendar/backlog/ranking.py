"""Puts the backlog in order."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from sayonce.calendar.backlog.proposing import shortened
from sayonce.llm.backend import Reply
from sayonce.llm.desk import Desk
from sayonce.llm.gateway import Shape, UnusableReplyError

_BALLOT = 20
_RECENT = 10
_NEAR_ENOUGH = 0.35  # any nearer to the objective, and a topic is only more general


async def rank(desk: Desk, topics: Sequence[str], recent: Sequence[str]) -> list[int]:
    """The topics' places, the best first. A small model would only give the list back."""
    order = _by_score(desk, topics, recent[:_RECENT])
    if desk.gateway.small or len(order) < 2:
        return order
    ballot = order[:_BALLOT]
    chosen = await desk.gateway.try_ask(
        "backlog/order",
        desk.system("backlog"),
        desk.gateway.user(
            "backlog_order",
            topics=[shortened(topics[place]) for place in ballot],
            recent=list(map(shortened, recent[:_RECENT])),
        ),
        shape=Shape(30 + 4 * len(ballot), temperature=0),
        read=partial(_read_order, len(ballot)),
    )
    # Whatever the model leaves out keeps its place behind the rest.
    return list(dict.fromkeys([*(ballot[number] for number in chosen or ()), *order]))


def _by_score(desk: Desk, topics: Sequence[str], recent: Sequence[str]) -> list[int]:
    """On the objective but narrower, and unlike the latest posts and the topics ahead of it."""
    embedder, objective = desk.embedder, desk.brief.topic
    nearness = embedder.similarities(topics, [objective])[:, 0].clip(max=_NEAR_ENOUGH)
    overlap = embedder.similarities(topics, [objective, *recent]).max(axis=1)
    mutual = embedder.similarities(topics, topics)
    order: list[int] = []
    for _ in topics:
        scores = nearness - overlap / 2
        scores[order] = -np.inf
        order.append(int(scores.argmax()))
        overlap = np.maximum(overlap, mutual[order[-1]])
    return order


def _read_order(count: int, reply: Reply) -> list[int]:
    # The longest run of numbers, since a list's own numbering is no part of the answer.
    runs = re.findall(r"\b\d{1,3}(?: *[,>] *\d{1,3})+\b", reply.text)
    numbers = [int(number) - 1 for number in re.findall(r"\d+", max(runs, key=len, default=""))]
    if not (order := [number for number in numbers if 0 <= number < count]):
        raise UnusableReplyError("it gave no order")
    return order
