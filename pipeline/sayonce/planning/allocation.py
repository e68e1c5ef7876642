"""Gives each point exactly one owning section, depth-first."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from sayonce.domain.plan import Section, body_words
from sayonce.llm.backend import Message
from sayonce.llm.desk import Desk
from sayonce.llm.gateway import Shape
from sayonce.llm.points import fresh_points, paragraph_words, propose_points
from sayonce.llm.replies import read_line
from sayonce.llm.sourced_points import sourced_points
from sayonce.llm.together import together
from sayonce.planning.grounding import grounded
from sayonce.planning.search import Draft, Path, Tree, search
from sayonce.text.coverage import facets, names, uncovered
from sayonce.text.words import capitalised

_BELONGS_ELSEWHERE = 0.2  # how much nearer a point may be to another heading than to its own


@dataclass(frozen=True)
class _Slot:
    heading: str
    scope: str
    covers: tuple[str, ...]
    samples: list[list[str]]

    @property
    def pool(self) -> list[str]:
        """All the samples' points, each sample's best first."""
        return [point for point in chain(*zip_longest(*self.samples)) if point]


async def allocate(desk: Desk, tree: Tree, outline: Path, samples: int) -> list[Section]:
    headings = outline[-1].lines
    wanted = max(1, round(body_words(desk.brief.words) / len(headings) / paragraph_words(desk)))
    # Every section's proposals are asked for at once, so the search itself waits on no model.
    slots = await together(
        _open_slot(desk, outline, number, wanted, samples) for number in range(len(headings))
    )
    # Sections that the brief demands choose their points first.
    order = sorted(slots, key=lambda slot: not slot.covers)

    async def attempt(strict: bool) -> Path:
        propose = _Allocator(desk, order, wanted, strict).propose
        return await search(tree, outline, depth=len(slots), width=1, propose=propose) or ()

    path = await attempt(strict=True) or await attempt(strict=False)
    points = {thought.label: thought.lines for thought in path[len(outline) :]}
    chosen = [points[heading] for heading in headings]
    sections = _budgeted(desk, slots, chosen, wanted)
    if desk.grounds is None:
        return sections
    # With no point at all, the sources' own best passages fill the outline.
    bare = [Section.model_construct(heading=heading, points=(), words=0) for heading in headings]
    return await grounded(desk, desk.grounds, _prefix(desk, outline), sections or bare)


def _prefix(desk: Desk, outline: Path) -> Message:
    return desk.system("allocator", angle=outline[0].lines[0], headings=outline[-1].lines)


def _budgeted(
    desk: Desk, slots: Sequence[_Slot], chosen: Sequence[Sequence[str]], wanted: int
) -> list[Section]:
    """A section with too little of its own to say is dropped, and the richest take its words."""
    taken = list(chain(*chosen))
    supplies = []
    for slot, points in zip(slots, chosen, strict=True):
        spare = fresh_points(desk, slot.pool, taken)
        taken += spare
        supplies.append((slot, len(points), [*points, *spare]))
    supplies = [supply for supply in supplies if supply[1]]
    substantial = [s for s in supplies if s[0].covers or len(s[2]) > wanted / 2]
    # One that has evidence stays, since drafting draws on more of its passages.
    supplies = substantial if len(substantial) >= 2 and not desk.grounds else supplies
    counts = [count for _, count, _ in supplies]
    for _ in range(wanted * len(slots) - sum(counts)):
        spares = [len(points) - count for (*_, points), count in zip(supplies, counts, strict=True)]
        if max(spares, default=0):
            counts[spares.index(max(spares))] += 1
    return [
        Section(
            heading=slot.heading,
            scope=slot.scope,
            points=tuple(points[:count]),
            reserve=tuple(points[count:]),
            covers=slot.covers,
            words=max(count, wanted - 1),
        )
        for (slot, _, points), count in zip(supplies, counts, strict=True)
    ]


async def _open_slot(desk: Desk, outline: Path, number: int, wanted: int, samples: int) -> _Slot:
    headings = outline[-1].lines
    heading = headings[number]
    owners = desk.embedder.similarities(desk.brief.must_cover, headings).argmax(axis=1)
    owned = tuple(
        item for item, owner in zip(desk.brief.must_cover, owners, strict=True) if owner == number
    )
    prefix = _prefix(desk, outline)
    spare = 2 if desk.gateway.small or samples == 1 else 1  # another sample brings spares too

    async def scope() -> list[str]:
        line = await desk.gateway.try_ask(
            f"plan/scope/{number + 1}",
            prefix,
            desk.gateway.user("scope", heading=heading, covers=owned),
            shape=Shape(desk.tokens(25), temperature=0.3, stop=("\n",), enough_words=3),
            read=read_line,
        )
        return [line or heading]

    async def propose(sample: int) -> list[str]:
        asking = (f"plan/points/{number + 1}", prefix, heading, wanted + spare)
        points: list[str] = []
        if grounds := desk.grounds:
            hand = grounds.themes.deal(headings)[number]
            points += await sourced_points(
                desk, grounds, *asking, hand, covers=owned, sample=sample
            )
        if not (grounds and grounds.binding) and len(points) < wanted:
            points += await propose_points(desk, *asking, covers=owned, sample=sample)
        desk.embedder.embed(points)  # while other sections' points are still on their way
        return points

    (line,), *proposals = await together([scope(), *map(propose, range(samples))])
    return _Slot(
        heading,
        line,
        owned,
        [_belonging(desk, points, headings, number, owned) for points in proposals],
    )


def _belonging(
    desk: Desk, points: list[str], headings: Sequence[str], number: int, owned: Sequence[str]
) -> list[str]:
    """A small model sees one heading at a time, and wanders into the others' subjects."""
    if not desk.gateway.small or desk.sourced_only:
        return points
    fit = desk.embedder.similarities_within(desk.brief.topic, points, headings)
    theirs = [
        facet
        for item in desk.brief.must_cover
        if item not in owned
        for facet in facets(item)
        if not names(facet, f"{desk.brief.topic} {headings[number]}")
    ]
    return [
        point
        for point, row in zip(points, fit, strict=True)
        if row.max() - row[number] < _BELONGS_ELSEWHERE
        and not any(names(facet, point) for facet in theirs)
    ]


@dataclass(frozen=True)
class _Allocator:
    desk: Desk
    slots: Sequence[_Slot]
    wanted: int
    strict: bool
    """When no strict allocation exists, thin sections pass and unowned items become points."""

    async def propose(self, path: Path) -> list[Draft]:
        earlier = [thought for thought in path if thought.kind == "points"]
        slot = self.slots[len(earlier)]
        taken = [point for thought in earlier for point in thought.lines]
        options = [*slot.samples, list(chain(*slot.samples))]
        distinct = dict.fromkeys(
            tuple(self._select(slot, fresh_points(self.desk, option, taken))) for option in options
        )
        return [self._value(slot, list(points), taken) for points in distinct]

    def _select(self, slot: _Slot, points: list[str]) -> list[str]:
        """One point for each thing that the section must cover, then others, in their own order."""
        required = [
            next((point for point in points if names(facet, point)), "")
            for item in slot.covers
            for facet in facets(item)
        ]
        ranked = list(dict.fromkeys(filter(None, [*required, *points])))
        return sorted(ranked[: max(self.wanted, len(required))], key=points.index)

    def _value(self, slot: _Slot, points: list[str], taken: list[str]) -> Draft:
        embedder = self.desk.embedder
        unowned = [facet for item in slot.covers for facet in uncovered(item, points, embedder)]
        fault = ""
        if not self.strict:
            known = {point.casefold() for point in [*taken, *points]}
            points += [capitalised(facet) for facet in unowned if facet.casefold() not in known]
        elif unowned:
            fault = f"leaves {unowned[0]!r} without an owner"
        elif len(points) < max(1, self.wanted - 1):
            fault = "overlaps earlier sections"
        said = [*taken, *self.desk.said]
        overlap = max((embedder.closest(point, said) for point in points), default=0)
        score = min(1, len(points) / self.wanted) * (1 - overlap / 2) * 0.5 ** len(unowned)
        return {
            "kind": "points",
            "label": slot.heading,
            "lines": points,
            "score": round(score, 3),
            "fault": fault,
        }
