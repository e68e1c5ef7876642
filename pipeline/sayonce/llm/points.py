"""Asks for a section's points. Planning does, and so does drafting when a section runs short."""

from collections.abc import Sequence

from sayonce.llm.backend import Message
from sayonce.llm.desk import Desk
from sayonce.llm.replies import read_list
from sayonce.text.coverage import strays_into
from sayonce.text.sentences import split_sentences

SAME_POINT = 0.74


def paragraph_words(desk: Desk) -> int:
    """The words that one point is good for. A small model pads when asked for more."""
    return 70 if desk.gateway.small else 85


async def propose_points(
    desk: Desk,
    step: str,
    prefix: Message,
    heading: str,
    count: int,
    *,
    covers: Sequence[str] = (),
    made: Sequence[str] = (),
    sample: int = 0,
) -> list[str]:
    points = await desk.gateway.try_ask(
        step,
        prefix,
        desk.gateway.user(
            "points", heading=heading, count=count, covers=covers, made=made, sample=sample
        ),
        shape=desk.list_shape(count, 22),
        read=read_list,
        sample=sample,
    )
    return [
        split_sentences(point, desk.brief.language)[0] if desk.gateway.small else point
        for point in points or []
        if not strays_into(desk.brief.avoid, point, desk.embedder)
    ]


def fresh_points(desk: Desk, points: Sequence[str], taken: Sequence[str]) -> list[str]:
    """Those that repeat neither each other nor one that is taken."""
    return desk.embedder.distinct(points, SAME_POINT, taken)
