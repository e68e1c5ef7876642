"""The figures that an article is to have, and each one as it has been made."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

from sayonce.domain.article import Picture
from sayonce.domain.figure import COVER, Diagram, Figure, MadeFigure
from sayonce.domain.plan import Plan


@dataclass(frozen=True)
class Slot:
    name: str
    section: int
    """From 1, or 0 for the cover."""
    heading: str
    figure: Figure
    scope: str = ""
    """The question that its section answers."""

    @property
    def file(self) -> str:
        return f"images/{COVER if self.name == COVER else f'figure-{self.name}'}.webp"


@dataclass(frozen=True)
class Illustration:
    slot: Slot
    made: MadeFigure
    picture: Picture | None = None
    caption: str = ""
    card: Picture | None = None
    diagram: Diagram | None = None
    files: dict[str, bytes] = field(default_factory=dict)


def cover_slot(scene: str, topic: str) -> Slot:
    return Slot(COVER, 0, topic, Figure(prompt=scene))


def slots_of(plan: Plan, topic: str, made: Sequence[MadeFigure] = ()) -> list[Slot]:
    """The cover, then the figures in their order. One that was `made` before keeps its number."""
    names = {figure.section: figure.name for figure in made}
    unused = (name for name in map(str, count(1)) if name not in names.values())
    slots = [cover_slot(plan.art.cover if plan.art else topic, topic)]
    for number, section in enumerate(plan.sections, 1):
        if section.figure:
            name = names.get(number) or next(unused)
            slots.append(Slot(name, number, section.heading, section.figure, section.scope))
    return slots
