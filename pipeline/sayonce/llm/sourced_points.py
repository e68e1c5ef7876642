"""Asks for points that rest on passages."""

import re
from collections.abc import Sequence

from sayonce.domain.evidence import Passage
from sayonce.llm.backend import Message
from sayonce.llm.desk import Desk
from sayonce.llm.gateway import Shape
from sayonce.llm.points import as_opener, propose_points
from sayonce.llm.replies import read_line
from sayonce.llm.together import together
from sayonce.text.coverage import strays_into
from sayonce.text.grounds import Grounds
from sayonce.text.tells import SOURCE_TALK

_ATTRIBUTION = re.compile(r"^The (?:\w+ ){0,5}passage (?:is|states|says|explains) that ")


async def sourced_points(
    desk: Desk,
    grounds: Grounds,
    step: str,
    prefix: Message,
    heading: str,
    count: int,
    hand: Sequence[Passage],
    *,
    covers: Sequence[str] = (),
    made: Sequence[str] = (),
    sample: int = 0,
) -> list[str]:
    """Up to `count` points from a section's own passages, the best of which come first."""
    if not hand:
        return []
    points: list[str] = []
    if not desk.gateway.small:  # a small one mixes passages up, so it is shown one at a time
        shown = desk.fitting(hand[: 2 * count])
        proposed = await propose_points(
            desk, step, prefix, heading, count, covers=covers, made=made, sample=sample, shown=shown
        )
        points = [point for point in proposed if grounds.about(point)]
    if points or (sample and desk.gateway.small):
        return points
    points = await together(point_from(desk, grounds, step, prefix, one) for one in hand[:count])
    return list(filter(None, points))


async def point_from(
    desk: Desk, grounds: Grounds, step: str, prefix: Message, passage: Passage
) -> str:
    """Its main fact in a sentence, or nothing if the model's was not borne out."""
    line = await desk.gateway.try_ask(
        f"{step}/{passage.id}",
        prefix,
        desk.gateway.user("fact", passages=[passage]),
        shape=Shape(desk.tokens(30), temperature=0.3, stop=("\n",), enough_words=6),
        read=read_line,
        attempts=1,
    )
    point = as_opener(_ATTRIBUTION.sub("", line), desk.brief.language) if line else ""
    if (
        not point
        or SOURCE_TALK.search(point)
        or strays_into(desk.brief.avoid, point, desk.embedder)
    ):
        return ""
    supported = grounds.support.weigh(point).supported
    return point if supported or (supported is None and not grounds.entailer) else ""


def evidence_for(desk: Desk, grounds: Grounds, point: str) -> list[Passage]:
    """A small model writes from the one passage that bears its point out."""
    if not desk.gateway.small:
        return grounds.about(point)
    claim = grounds.support.weigh(point)
    return grounds.about(point, 1) if claim.supported is False else list(claim.passages)
