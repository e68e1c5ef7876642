"""Writes body sections, and holds each to its length."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import starmap
from math import ceil

from sayonce.domain.plan import Plan, Section
from sayonce.drafting.evidence import passages_for, read_draft, unused_passages, within_evidence
from sayonce.drafting.pieces import in_pieces
from sayonce.drafting.trimming import trimmed
from sayonce.llm.backend import estimate_tokens
from sayonce.llm.desk import Desk
from sayonce.llm.gateway import Shape
from sayonce.llm.points import fresh_points, paragraph_words, propose_points
from sayonce.llm.sourced_points import sourced_points
from sayonce.llm.together import together
from sayonce.text.coverage import makes_point
from sayonce.text.document import Document
from sayonce.text.sentences import is_whole

_EXTENSIONS = 3
_RESERVE_USED = 0.8


class SectionWriter:
    """Sections are numbered from 1."""

    def __init__(self, desk: Desk, plan: Plan) -> None:
        self._desk = desk
        self._plan = plan
        self._read = partial(read_draft, desk)
        self._unused = {
            number: unused_passages(desk, plan, number)
            for number in range(1, len(plan.sections) + 1)
        }
        self._tried: dict[int, list[str]] = {}
        # Every section's prompt starts with these same bytes, so servers compute them once.
        # Shown other sections' points, a small model makes them too.
        prefix = partial(desk.system, "writer", plan=plan, researched=bool(desk.grounds))
        self._prefix = prefix(with_points=not desk.gateway.small)
        if estimate_tokens(self._prefix.content) > desk.gateway.context_tokens // 2:
            self._prefix = prefix(with_points=False)

    async def write(self, number: int) -> str:
        section = self._plan.sections[number - 1]
        step = f"draft/{number}"
        text = "" if self._by_paragraph(section.words) else await self._whole(number)
        # All of them for a small model; otherwise those that a cut-off reply never reached.
        if self._parse(text).words < section.words * 0.8:
            said = [sentence.text for sentence in self._parse(text).sentences]
            unmade = [p for p in section.points if not makes_point(p, said, self._desk.embedder)]
            words = min(2 * paragraph_words(self._desk), section.words // len(section.points))
            text = _joined(text, *await self._paragraphs(step, number, unmade, words, text))
        for extension in range(_EXTENSIONS):
            missing = section.words - self._parse(text).words
            if missing < min(paragraph_words(self._desk) / 2, section.words / 10):
                break
            text = _joined(
                text, await self.extend(f"{step}/more-{extension}", number, text, missing)
            )
        return trimmed(self._parse(text), section.words).source.strip()

    async def extend(
        self,
        step: str,
        number: int,
        so_far: str,
        words: int,
        point: str = "",
        lessons: Sequence[str] = (),
        side: int | None = None,
    ) -> str:
        """About so many more words for a section: on `point`, or else on points new to it."""
        grounds, section = self._desk.grounds, self._plan.sections[number - 1]
        if point and grounds and grounds.binding and not passages_for(self._desk, section, [point]):
            return ""
        count = 1 if point else ceil(words / paragraph_words(self._desk) - 0.3) or 1
        points = [point] if point else await self._new_points(step, number, so_far, count, side)
        each = max(30, min(words // count, paragraph_words(self._desk)))
        return _joined(*await self._paragraphs(step, number, points, each, so_far, lessons))

    def _by_paragraph(self, words: int) -> bool:
        room = self._desk.gateway.room(self._prefix, reply_tokens=self._desk.tokens(words))
        return self._desk.gateway.small or room < 600

    async def _whole(self, number: int) -> str:
        desk, sections = self._desk, self._plan.sections
        pieces = in_pieces(within_evidence(desk, sections[number - 1]), desk.embedder)

        async def write(index: int, piece: Section) -> str:
            task = desk.gateway.user(
                "section",
                number=number,
                section=piece,
                piece=index + 1,
                pieces=len(pieces),
                passages=passages_for(desk, piece, piece.points),
                before=sections[number - 2].heading if number > 1 else "",
                after=sections[number].heading if number < len(sections) else "",
            )
            shape = Shape(desk.tokens(piece.words) + 200)
            read = partial(self._read, within=piece.heading if index else "")
            return await desk.gateway.ask(
                f"draft/{number}", self._prefix, task, shape=shape, read=read, sample=index
            )

        return _joined(*await together(starmap(write, enumerate(pieces))))

    async def _paragraphs(
        self,
        step: str,
        number: int,
        points: Sequence[str],
        words: int,
        so_far: str,
        lessons: Sequence[str] = (),
    ) -> list[str]:
        gateway, section = self._desk.gateway, self._plan.sections[number - 1]
        evidence = [passages_for(self._desk, section, [point]) for point in points]
        shown = max((sum(estimate_tokens(p.text) for p in some) for some in evidence), default=0)
        shape = Shape(self._desk.tokens(words + 30), 0.6, stop=("\n\n",), enough_words=words - 6)
        fits = (
            gateway.room(self._prefix, reply_tokens=shape.max_tokens)
            > estimate_tokens(so_far) + shown + 300
        )
        paragraphs = await together(
            gateway.try_ask(
                f"{step}/paragraph",
                self._prefix,
                gateway.user(
                    "paragraph",
                    number=number,
                    section=section,
                    passages=evidence[index],
                    point=point,
                    words=words,
                    first=not (index or so_far),
                    so_far=so_far if fits else "",
                    lessons=lessons,
                ),
                # Left to open a paragraph itself, a small model introduces the topic again.
                shape=replace(shape, opening=point) if is_whole(point) else shape,
                read=self._read,
                sample=index,
            )
            for index, point in enumerate(points)
        )
        return [paragraph for paragraph in paragraphs if paragraph]

    async def _new_points(
        self, step: str, number: int, so_far: str, count: int, side: int | None
    ) -> list[str]:
        desk, section = self._desk, self._plan.sections[number - 1]
        tried = self._tried.setdefault(number, [])
        said = [sentence.text for sentence in self._parse(so_far).sentences]
        points = [
            point
            for point in section.reserve
            if point not in tried and desk.embedder.closest(point, said) < _RESERVE_USED
        ]
        if len(points) < count:
            made = [*section.points, *tried, *points]
            prefix = desk.system("allocator", angle=self._plan.angle, headings=self._plan.headings)
            asking, sample = (f"{step}/points", prefix, section.heading), 2 + len(tried)
            if desk.grounds:  # nothing is made up to fill the length
                wanted, unused = count - len(points), self._unused[number]
                wanted += len(unused) > 2 * wanted  # one to spare, unless passages are scarce
                hand, self._unused[number] = unused[:wanted], unused[wanted:]
                proposed = await sourced_points(
                    desk, desk.grounds, *asking, wanted, hand, made=made
                )
            else:
                side = None if side is None else side + number
                proposed = await propose_points(
                    desk, *asking, count + 3, made=made, sample=sample, side=side
                )
            planned = [p for other in self._plan.sections for p in (*other.points, *other.reserve)]
            points += fresh_points(desk, proposed, [*planned, *made, *said])
        tried += points[:count]
        return points[:count]

    def _parse(self, text: str) -> Document:
        return Document.parse(text, self._desk.brief.language)


def _joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
