"""Attaches evidence to a plan's points, and sees that no relevant source is passed over."""

from collections.abc import Sequence

import numpy as np

from sayonce.domain.evidence import RESEARCH, Passage
from sayonce.domain.plan import Plan, Section
from sayonce.errors import SayonceError
from sayonce.llm.backend import Message
from sayonce.llm.desk import Desk
from sayonce.llm.points import fresh_points
from sayonce.llm.sourced_points import evidence_for, point_from
from sayonce.llm.together import together
from sayonce.text.coverage import strays_into
from sayonce.text.grounds import Grounds
from sayonce.text.meaning import Vectors

_FEWEST_VOICES = 8
_WELL_PLACED = 0.35


async def grounded(
    desk: Desk, grounds: Grounds, prefix: Message, sections: Sequence[Section]
) -> list[Section]:
    """Sections may come without points. They go, unless a source that was left out fills them."""
    sections = [_attached(desk, grounds, section) for section in sections]
    if not grounds.index.passages:
        return [section for section in sections if section.points]
    fits = np.array([grounds.themes.fit(section.heading) for section in sections])
    passed_over = _passed_over(grounds, sections, fits.max(axis=0))
    stated = await together(
        point_from(desk, grounds, "plan/source", prefix, passage) for passage in passed_over
    )
    for passage, point in zip(passed_over, stated, strict=True):
        point = point or grounds.gist(passage)
        is_new = fresh_points(desk, [point], [made for s in sections for made in s.points])
        if is_new and not strays_into(desk.brief.avoid, point, desk.embedder):
            at = fits[:, grounds.index.passages.index(passage)].argmax()
            sections = [
                s.but(reserve=tuple(fresh_points(desk, s.reserve, [point]))) for s in sections
            ]
            sections[at] = _with_point(sections[at], point, passage)
    return [section for section in sections if section.points]


def still_grounded(plan: Plan, grounds: Grounds) -> Plan:
    """Less the points whose own passage a person has since deleted from research.json."""

    def standing(section: Section, points: Sequence[str]) -> tuple[str, ...]:
        firsts = {point: section.evidence.get(point, ())[:1] for point in points}
        return tuple(point for point, ids in firsts.items() if not ids or grounds.passages(ids))

    sections = [
        section.but(points=points, reserve=standing(section, section.reserve))
        for section in plan.sections
        if (points := standing(section, section.points))
    ]
    if not sections:
        raise SayonceError(f"{RESEARCH} has none of the plan's passages left. Put some back.")
    return plan.but(sections=tuple(sections))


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


def _passed_over(grounds: Grounds, sections: Sequence[Section], fits: Vectors) -> list[Passage]:
    """A passage from each source and note that no point rests on."""
    dossier = grounds.dossier
    used = {key for s in sections for point in s.points for key in s.evidence.get(point, ())[:1]}
    voices = [source.kept for source in dossier.sources]
    for note in dossier.notes:
        for title in dict.fromkeys(passage.title for passage in note.passages):
            voices.append(tuple(passage.id for passage in note.passages if passage.title == title))
    fit = dict(zip(grounds.index.passages, fits, strict=True))
    found = [(ids, passages) for ids in voices if (passages := grounds.passages(ids))]
    best = (max(some, key=fit.__getitem__) for ids, some in found if used.isdisjoint(ids))
    unused = sorted(dict.fromkeys(best), key=lambda passage: -fit[passage])
    room = max(_FEWEST_VOICES, sum(len(section.points) for section in sections) // 2)
    # Of more sources than the article has room for, only those that suit a section are added.
    return [p for p in unused if len(found) <= room or fit[p] >= _WELL_PLACED][:room]


def _with_point(section: Section, point: str, passage: Passage) -> Section:
    """Until the plan is fitted to its length, a section's budget is a count of points."""
    return section.but(
        points=(*section.points, point),
        evidence=section.evidence | {point: (passage.id,)},
        words=section.words + 1,
    )
