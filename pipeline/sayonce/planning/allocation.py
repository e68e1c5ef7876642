"""Gives each point exactly one owning section, depth-first."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from sayonce.domain.plan import Section, body_words
from sayonce.llm.desk import Desk
from sayonce.llm.gateway import Shape
from sayonce.llm.points import fresh_points, paragraph_words, propose_points
from sayonce.llm.replies import read_line
from sayonce.llm.together import together
from sayonce.planning.search import Draft, Path, Tree, search
from sayonce.text.coverage import covers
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

    async def attempt(strict: bool) -> Path:
        propose = _Allocator(desk, slots, wanted, strict).propose
        return await search(tree, outline, depth=len(slots), width=1, propose=propose) or ()

    path = await attempt(strict=True) or await attempt(strict=False)
    chosen = [thought.lines for thought in path[len(outline) :]]
    taken = list(chain(*chosen))
    sections = []
    for slot, points in zip(slots, chosen, strict=True):
        reserve = fresh_points(desk, slot.pool, taken)
        taken += reserve
        if points:
            sections.append(
                Section(
                    heading=slot.heading,
                    scope=slot.scope,
                    points=points,
                    reserve=tuple(reserve),
                    covers=slot.covers,
                    words=len(points) + len(reserve[: max(0, wanted - len(points))]),
                )
            )
    return sections


async def _open_slot(desk: Desk, outline: Path, number: int, wanted: int, samples: int) -> _Slot:
    angle, headings = outline[0].lines[0], outline[-1].lines
    heading = headings[number]
    owners = desk.embedder.similarities(desk.brief.must_cover, headings).argmax(axis=1)
    owned = tuple(
        item for item, owner in zip(desk.brief.must_cover, owners, strict=True) if owner == number
    )
    prefix = desk.system("allocator", angle=angle, headings=headings)

    async def scope() -> list[str]:
        line = await desk.gateway.try_ask(
            f"plan/scope/{number + 1}",
            prefix,
            desk.gateway.user("scope", heading=heading, covers=owned),
            shape=Shape(desk.tokens(25), temperature=0.3, stop=("\n",), enough_words=3),
            read=read_line,
        )
        return [line or heading]

    step = f"plan/points/{number + 1}"
    (line,), *proposals = await together(
        [scope()]
        + [
            propose_points(desk, step, prefix, heading, wanted + 2, covers=owned, sample=sample)
            for sample in range(samples)
        ]
    )
    return _Slot(
        heading, line, owned, [_belonging(desk, points, headings, number) for points in proposals]
    )


def _belonging(desk: Desk, points: list[str], headings: Sequence[str], number: int) -> list[str]:
    fit = desk.embedder.similarities_within(desk.brief.topic, points, headings)
    return [
        point
        for point, row in zip(points, fit, strict=True)
        if row.max() - row[number] < _BELONGS_ELSEWHERE or not desk.gateway.small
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
            tuple(fresh_points(self.desk, option, taken)[: self.wanted]) for option in options
        )
        return [self._value(slot, list(points), taken) for points in distinct]

    def _value(self, slot: _Slot, points: list[str], taken: list[str]) -> Draft:
        embedder = self.desk.embedder
        unowned = [item for item in slot.covers if not covers(item, points, embedder)]
        fault = ""
        if not self.strict:
            known = {point.casefold() for point in [*taken, *points]}
            points = [
                capitalised(item) for item in unowned if item.casefold() not in known
            ] + points
        elif unowned:
            fault = f"leaves {unowned[0]!r} without an owner"
        elif len(points) < max(1, self.wanted - 1):
            fault = "overlaps earlier sections"
        overlap = max((embedder.closest(point, taken) for point in points), default=0)
        score = min(1, len(points) / self.wanted) * (1 - overlap / 2) * 0.5 ** len(unowned)
        return {
            "kind": "points",
            "label": slot.heading,
            "lines": points,
            "score": round(score, 3),
            "fault": fault,
        }
