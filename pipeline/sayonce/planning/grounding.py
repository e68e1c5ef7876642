"""Attaches evidence to a plan's points, and sees that no relevant source is passed over."""

from collections.abc import Sequence

import numpy as np

from sayonce.domain.evidence import Passage
from sayonce.domain.plan import Section
from sayonce.llm.backend import Message
from sayonce.llm.desk import Desk
from sayonce.llm.sourced_points import evidence_for, point_from
from sayonce.llm.together import together
from sayonce.text.coverage import strays_into
from sayonce.text.grounds import Grounds

_FEWEST_VOICES = 8
_DIGEST_LINES = 40
_LINE_WORDS = 50
_SAME_LINE = 0.8


def digest(desk: Desk) -> list[str]:
    """What the research found, in a few lines, for choosing an angle and an outline."""
    if (grounds := desk.grounds) is None:
        return []
    count = min(_DIGEST_LINES // (1 + desk.gateway.small), desk.gateway.context_tokens // 400)
    lines = [note.text for note in grounds.dossier.notes]
    lines += map(grounds.gist, grounds.dossier.passages[: 2 * count])
    lines = desk.embedder.distinct(lines, _SAME_LINE)[:count]
    return [" ".join(line.split()[:_LINE_WORDS]) for line in lines]


async def grounded(
    desk: Desk, grounds: Grounds, prefix: Message, sections: Sequence[Section]
) -> list[Section]:
    """Sections may come without points. They go, unless a source that was left out fills them."""
    sections = [_attached(desk, grounds, section) for section in sections]
    passed_over = _passed_over(grounds, sections)
    stated = await together(
        point_from(desk, grounds, "plan/source", prefix, passage) for passage in passed_over
    )
    fits = np.array([grounds.fit(section.heading) for section in sections])
    for passage, point in zip(passed_over, stated, strict=True):
        point = point or grounds.gist(passage)
        if not strays_into(desk.brief.avoid, point, desk.embedder):
            owners = (n for n, s in enumerate(sections) if _same_point(s, point))
            at = next(owners, fits[:, grounds.index.passages.index(passage)].argmax())
            sections[at] = _with_point(sections[at], point, passage)
    return [section for section in sections if section.points]


def _attached(desk: Desk, grounds: Grounds, section: Section) -> Section:
    evidence = {
        point: tuple(passage.id for passage in passages)
        for point in (*section.points, *section.reserve)
        if (passages := evidence_for(desk, grounds, point))
    }
    return section.but(
        points=tuple(point for point in section.points if point in evidence or not grounds.binding),
        reserve=tuple(point for point in section.reserve if point in evidence),
        evidence=evidence,
    )


def _passed_over(grounds: Grounds, sections: Sequence[Section]) -> list[Passage]:
    """The best passage of each source and note that no point rests on, as far as there is room."""
    dossier = grounds.dossier
    used = {key for s in sections for point in s.points for key in s.evidence.get(point, ())}
    voices = [source.kept for source in dossier.sources]
    for note in dossier.notes:
        for title in dict.fromkeys(passage.title for passage in note.passages):
            voices.append(tuple(passage.id for passage in note.passages if passage.title == title))
    rank = {passage: place for place, passage in enumerate(dossier.passages)}
    best = {found[0]: ids for ids in voices if (found := grounds.passages(ids))}
    room = max(_FEWEST_VOICES, sum(len(section.points) for section in sections) // 2)
    return [p for p in sorted(best, key=rank.__getitem__)[:room] if used.isdisjoint(best[p])]


def _same_point(section: Section, point: str) -> str:
    return next((made for made in section.points if made.casefold() == point.casefold()), "")


def _with_point(section: Section, point: str, passage: Passage) -> Section:
    """Until the plan is fitted to its length, a section's budget is a count of points."""
    if made := _same_point(section, point):
        both = (*section.evidence.get(made, ()), passage.id)
        return section.but(evidence=section.evidence | {made: both})
    return section.but(
        points=(*section.points, point),
        reserve=tuple(spare for spare in section.reserve if spare != point),
        evidence=section.evidence | {point: (passage.id,)},
        words=section.words + 1,
    )
