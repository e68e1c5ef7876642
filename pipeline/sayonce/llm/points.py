"""Asks for a section's points. Planning does, and so does drafting when a section runs short."""

import re
from collections.abc import Sequence

from sayonce.domain.evidence import Passage
from sayonce.llm.backend import Message
from sayonce.llm.desk import Desk
from sayonce.llm.replies import read_list
from sayonce.text.coverage import strays_into
from sayonce.text.sentences import leans_back, split_sentences
from sayonce.text.words import capitalised, count_words

SAME_POINT = 0.74
_LABEL = re.compile(
    r"^(?:\S+ ){0,7}\S+(?::| -) (?=\S)|^(?:First|Second|Next|Lastly|Finally)(?:ly)?, "
)
_NO_STATEMENT = re.compile(
    r"^(?:not|discuss|explain|describe|highlight|mention|emphasi[sz]e)\b"
    r"|^(?:offer|give|provide|include) (?:advice|tips|guidance) (?:on|for)\b"
    r"|\b(?:section|article|readers)\b",
    re.IGNORECASE,
)


def paragraph_words(desk: Desk) -> int:
    """The words that one point is good for. A small model pads when asked for more."""
    if desk.sourced_only:
        return 50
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
    side: int | None = None,
    shown: Sequence[Passage] = (),
) -> list[str]:
    """`side` picks another way to come at the subject, for when the plain question runs dry."""
    points = await desk.gateway.try_ask(
        step,
        prefix,
        desk.gateway.user(
            "points",
            heading=heading,
            count=count,
            covers=covers,
            made=made,
            sample=sample,
            side=side,
            passages=shown,
        ),
        shape=desk.list_shape(count, 22),
        read=read_list,
        sample=sample,
    )
    if desk.gateway.small:
        points = list(
            filter(None, (as_opener(point, desk.brief.language) for point in points or []))
        )
    return [p for p in points or [] if not strays_into(desk.brief.avoid, p, desk.embedder)]


def as_opener(point: str, language: str) -> str:
    """A small model's point opens its paragraph, so it has to be one sentence that stands alone."""
    sentence = capitalised(split_sentences(_LABEL.sub("", point), language)[0])
    usable = count_words(sentence) >= 6 and not leans_back(sentence)
    return sentence if usable and not _NO_STATEMENT.search(sentence) else ""


def fresh_points(desk: Desk, points: Sequence[str], taken: Sequence[str]) -> list[str]:
    """Those that repeat neither each other nor one that is taken."""
    desk.embedder.embed(points)  # together, which is quicker than one by one
    # What an earlier article says goes last. Dropping it could leave a section with nothing.
    points = sorted(points, key=lambda point: desk.embedder.closest(point, desk.said) >= SAME_POINT)
    if desk.grounds is None:
        return desk.embedder.distinct(points, SAME_POINT, taken)
    kept: list[str] = []
    for point in points:
        if not desk.grounds.repeats(point, [*taken, *kept], SAME_POINT):
            kept.append(point)
    return kept
