"""Proposes angles and outlines, and checks them in code."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from math import ceil

import numpy as np

from sayonce.domain.plan import SECTION_WORDS, body_words
from sayonce.llm.backend import Message
from sayonce.llm.desk import Desk
from sayonce.llm.gateway import Shape
from sayonce.llm.replies import read_line, read_list
from sayonce.llm.together import together
from sayonce.planning.search import Draft, Path
from sayonce.planning.sourced_outlines import digest, has_evidence, named_themes
from sayonce.text.coverage import strays_into
from sayonce.text.tells import CLOSING_HEADING
from sayonce.text.words import capitalised, count_words, share_mentioned, stems

_SAME_ANGLE = 0.95
_SAME_HEADING = 0.5  # with the topic taken out
_MOST_HEADING_WORDS = 14
_VAGUE = stems(
    """understanding basics tips tricks guide common best practices problems issues troubleshooting
    advantages disadvantages benefits pros cons methods strategies techniques essential effective
    successful success optimizing maximizing efficiency getting started starting begin beginners
    step need know dealing managing using use related additional advanced other main key types
    options importance solutions challenges mistakes avoid each"""
)
_EMPTY_HEADING = re.compile(
    r"^(?:an? )?(?:introduc|overview|einleitung|einführung)|\b(?:faqs?|frequently asked|resources"
    r"|references|further reading|case stud|success stories|testimonials)",
    re.IGNORECASE,
)

Placed = list[tuple[str, float]]
"""Headings, each with its place in the article from 0 to 1."""


def section_count(words: int) -> int:
    """Of the usual length, until there are so many that sections grow instead."""
    ideal = ceil(body_words(words) / SECTION_WORDS)
    return max(2, ideal if ideal <= 10 else min(20, 10 + (ideal - 10) // 4))


@dataclass(frozen=True)
class Outliner:
    desk: Desk
    questions: Sequence[str]
    samples: int

    async def propose(self, path: Path) -> list[Draft]:
        return await (self._outlines(path) if path else self._angles())

    @cached_property
    def _prefix(self) -> Message:
        return self.desk.system("planner", evidence=digest(self.desk))

    async def _angles(self) -> list[Draft]:
        desk = self.desk
        angles = await together(
            desk.gateway.ask(
                "plan/angle",
                self._prefix,
                desk.gateway.user("angle", questions=self.questions),
                shape=Shape(desk.tokens(45), temperature=0.9, stop=("\n",), enough_words=8),
                read=read_line,
                sample=sample,
            )
            for sample in range(self.samples)
        )
        drafts: list[Draft] = []
        for number, angle in enumerate(angles):
            fault = ""
            if number and desk.embedder.closest(angle, angles[:number]) >= _SAME_ANGLE:
                fault = "repeats another angle"
            score = desk.embedder.similarities([angle], self.questions).mean()
            drafts.append(
                {"kind": "angle", "lines": [angle], "score": _unit(score), "fault": fault}
            )
        return drafts

    async def _outlines(self, path: Path) -> list[Draft]:
        wanted = section_count(self.desk.brief.words)
        samples = await together(self._sample(path, wanted, n) for n in range(self.samples))
        outlines = [self._assemble(sample, samples, wanted) for sample in samples]
        enough = max(2, min(wanted, max(map(len, outlines))) - 1)
        drafts: list[Draft] = []
        for number, headings in enumerate(outlines):
            fault = ""
            if len(headings) < enough:
                fault = f"has {len(headings)} distinct sections, and needs {enough}"
            elif headings in outlines[:number]:
                fault = "repeats another outline"
            score = self._score(headings, wanted)
            drafts.append({"kind": "outline", "lines": headings, "score": score, "fault": fault})
        return drafts

    async def _sample(self, path: Path, wanted: int, sample: int) -> Placed:
        desk = self.desk
        if desk.grounds and desk.sourced_only:
            named = await named_themes(desk, desk.grounds, wanted, sample)
            if len(named) >= 2:
                return list(named.items())
        asked = wanted + 5 * desk.gateway.small  # a small model wastes some on repeats
        headings = await desk.gateway.ask(
            f"plan/outline/{path[0].id}",
            self._prefix,
            desk.gateway.user(
                "outline", angle=path[0].lines[0], questions=self.questions, count=asked
            ),
            shape=desk.list_shape(asked, 10),
            read=read_list,
            sample=sample,
        )
        desk.embedder.embed([self._tidied(heading) for heading in headings])  # in one go
        # Each heading keeps its relative place in its own list, which is the reader's order.
        return [(heading, (index + 0.5) / len(headings)) for index, heading in enumerate(headings)]

    def _assemble(self, sample: Placed, siblings: list[Placed], wanted: int) -> list[str]:
        """The sample's distinct headings, with any shortfall made up from its siblings."""
        places: dict[str, float] = {}
        for heading, place in chain(sample, *siblings):
            if self._usable(heading := self._tidied(heading)):
                places.setdefault(heading, place)
        evidenced = {
            heading: at for heading, at in places.items() if has_evidence(self.desk, heading)
        }
        places = evidenced if len(evidenced) >= 2 else places
        owners = dict(
            self._heading_for(subject, places) for subject in self.desk.brief.must_cover[:wanted]
        )
        if self._needs_spelling_out:  # the model never saw these, so the brief's order decides
            owners = dict(zip(owners, sorted(owners.values()), strict=True))
        # Of themes, the poorest are only spares.
        firsts = sample[:wanted] if self.desk.sourced_only else sample
        own = {self._tidied(heading) for heading, _ in firsts}
        kept = list(owners)
        # The sample's own before its siblings', and the specific before the vague.
        for heading in sorted(
            places, key=lambda heading: (self._vague(heading), heading not in own)
        ):
            borrowed = heading not in own or self._vague(heading)
            if not (borrowed and len(kept) >= wanted) and not self._overlaps(heading, kept):
                kept.append(heading)
        while len(kept) > wanted:
            kept.remove(
                max(kept[len(owners) :], key=lambda heading: self._staleness(heading, kept))
            )
        return sorted(kept, key=(places | owners).__getitem__)

    def _heading_for(self, subject: str, places: dict[str, float]) -> tuple[str, float]:
        """The heading that can own a must_cover item, or else the item itself; and its place."""
        headings = list(places)
        if not headings:
            return capitalised(subject), 0.5
        closeness = self.desk.embedder.similarities([subject], headings)[0]
        for heading, similarity in zip(headings, closeness, strict=True):
            if share_mentioned(subject, heading) >= 0.75 or (
                similarity == closeness.max() >= 0.3 and not self._needs_spelling_out
            ):
                return heading, places[heading]
        place = np.average(list(places.values()), weights=np.exp(30 * closeness))
        return capitalised(subject), float(place) + 0.02  # just after what leads up to it

    @property
    def _needs_spelling_out(self) -> bool:
        """A small model covers only what a heading names. The brief may be in another language."""
        return self.desk.gateway.small and self.desk.embedder.is_english

    def _usable(self, heading: str) -> bool:
        return (
            0 < count_words(heading) <= _MOST_HEADING_WORDS
            and not (_EMPTY_HEADING.search(heading) or CLOSING_HEADING.search(heading))
            and not strays_into(self.desk.brief.avoid, heading, self.desk.embedder)
        )

    def _vague(self, heading: str) -> bool:
        """Whether it names nothing beyond the topic, and so invites other sections' points."""
        return (
            self.desk.gateway.small and not stems(heading) - stems(self.desk.brief.topic) - _VAGUE
        )

    def _tidied(self, heading: str) -> str:
        heading = re.sub(r"^(?:section|step|part|chapter) \d+\W+", "", heading, flags=re.IGNORECASE)
        if self.desk.gateway.small:  # of "Label: gloss", keep the half that is not just the topic
            halves = heading.split(": ", 1)
            heading = halves[-1] if self._vague(halves[0]) else halves[0]
        return capitalised(heading.strip().rstrip(".:"))

    def _overlap(self, heading: str, headings: Sequence[str]) -> float:
        others = [other for other in headings if other != heading]
        overlap = self.desk.embedder.similarities_within(self.desk.brief.topic, [heading], others)
        return float(overlap.max(initial=0))

    def _staleness(self, heading: str, kept: Sequence[str]) -> float:
        """How much it overlaps another heading, of this article or of an earlier one."""
        desk = self.desk
        earlier = [other for article in desk.earlier for other in article.headings]
        repeats = desk.embedder.similarities_within(desk.brief.topic, [heading], earlier)
        return float(repeats.max(initial=self._overlap(heading, kept)))

    def _overlaps(self, heading: str, others: Sequence[str]) -> bool:
        if heading.casefold() in map(str.casefold, others):
            return True
        # A capable model's look-alike headings ("Setting up X", "Setting up Y") are deliberate.
        return self._overlap(heading, others) >= (
            _SAME_HEADING if self.desk.gateway.small else 0.85
        )

    def _score(self, headings: list[str], wanted: int) -> float:
        """High for an outline of full length that answers the questions with unlike sections."""
        if len(headings) < 2:
            return 0
        embedder, topic = self.desk.embedder, self.desk.brief.topic
        answered = embedder.similarities(self.questions, headings).max(axis=1).mean()
        overlap = np.tril(embedder.similarities_within(topic, headings, headings), -1)
        return _unit((answered + 1 - overlap.max(axis=1).mean()) / 2 * len(headings) / wanted)


def _unit(score: float) -> float:
    return round(min(1, max(0, float(score))), 3)
