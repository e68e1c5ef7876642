"""Decides which sections get a figure, and what each is to show."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from sayonce.domain.figure import ArtDirection, Figure, Kind
from sayonce.domain.plan import Plan
from sayonce.llm.backend import Reply
from sayonce.llm.desk import Desk
from sayonce.llm.gateway import Shape, UnusableReplyError
from sayonce.llm.replies import read_line
from sayonce.llm.together import together

_CHOICE = re.compile(r"(\d+)\D*?\b(picture|steps|comparison|chart)\b", re.IGNORECASE)
_PROCEDURE = re.compile(r"\b(steps?|set(ting)? up|install\w*|assembl\w+|process)\b", re.IGNORECASE)


Sketches = dict[str, Figure]
"""Under their sections' headings."""


async def direct_art(desk: Desk) -> ArtDirection:
    """From the brief alone, so that the cover can be painted while the plan is being made."""
    cover = await _Sketcher(desk, ()).line("figure_scene", 0, 25)
    return ArtDirection(style=desk.style.pictures, cover=cover or desk.brief.topic[:300])


async def sketch_figures(desk: Desk, headings: Sequence[str]) -> Sketches:
    """From the headings alone, so that it can go on while the points are shared out."""
    return await _Sketcher(desk, headings).figures()


async def with_figures(desk: Desk, plan: Plan, early: Sketches | None = None) -> Plan:
    """`early` sketches serve unless one of their sections has been dropped since."""
    usable = early if early and set(early) <= set(plan.headings) else None
    sketches = usable or await sketch_figures(desk, plan.headings)
    sections = (s.but(figure=s.figure or sketches.get(s.heading)) for s in plan.sections)
    return plan.but(art=plan.art or await direct_art(desk), sections=tuple(sections))


@dataclass(frozen=True)
class _Sketcher:
    desk: Desk
    headings: Sequence[str]

    async def figures(self) -> dict[str, Figure]:
        count = min(self.desk.style.figures_for(self.desk.brief.words), len(self.headings))
        chosen = await self._choose(count) if count and not self.desk.gateway.small else {}
        kinds = dict(list((chosen | self._spread(count, chosen)).items())[:count])
        figures = await together(self._figure(number, kind) for number, kind in kinds.items())
        return {self.headings[n - 1]: figure for n, figure in zip(kinds, figures, strict=True)}

    async def _choose(self, count: int) -> dict[int, Kind]:
        def read(reply: Reply) -> dict[int, Kind]:
            lines = (_CHOICE.findall(line) for line in reply.text.splitlines())
            named = {int(found[0][0]): cast(Kind, found[0][1].lower()) for found in lines if found}
            if not (kinds := {n: kind for n, kind in named.items() if 0 < n <= len(self.headings)}):
                raise UnusableReplyError("it named no section")
            return kinds

        gateway = self.desk.gateway
        task = gateway.user("figure_places", headings=self.headings, count=count)
        shape = Shape(self.desk.tokens(4 * count), temperature=0.3)
        prefix = self.desk.system("planner")
        return await gateway.try_ask("plan/figures", prefix, task, shape=shape, read=read) or {}

    def _spread(self, count: int, taken: dict[int, Kind]) -> dict[int, Kind]:
        """One section from each of `count` equal stretches: a procedure, or the middle one."""
        kinds: dict[int, Kind] = {}
        for stretch in range(count):
            first, last = (len(self.headings) * edge // count for edge in (stretch, stretch + 1))
            numbers = range(first + 1, last + 1)
            if not any(number in taken for number in numbers):
                steps = [n for n in numbers if _PROCEDURE.search(self.headings[n - 1])]
                number = min(steps, default=numbers[(len(numbers) - 1) // 2])
                kinds[number] = "steps" if steps else "picture"
        return kinds

    async def _figure(self, number: int, kind: Kind) -> Figure:
        heading = self.headings[number - 1]
        asked = [self.line("figure_purpose", number, 8, kind=kind)]
        if kind == "picture":
            asked.append(self.line("figure_scene", number, 25))
        purpose, *scene = await together(asked)
        prompt = (scene[0] or heading) if scene else ""
        return Figure(kind=kind, purpose=purpose.rstrip(".") or heading, prompt=prompt)

    async def line(self, template: str, number: int, words: int, **values: str) -> str:
        """About the numbered section, or about the whole article for 0."""
        gateway = self.desk.gateway
        heading = self.headings[number - 1] if number else ""
        line = await gateway.try_ask(
            f"plan/{template}/{number}",
            self.desk.system("planner"),
            gateway.user(template, heading=heading, words=words, **values),
            shape=Shape(self.desk.tokens(words + 10), stop=("\n",), enough_words=words // 2),
            read=read_line,
        )
        return line or ""
