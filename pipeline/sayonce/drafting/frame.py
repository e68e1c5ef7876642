"""The introduction, conclusion, title and description, written from the finished body."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from sayonce.domain.plan import frame_words
from sayonce.domain.search_limits import DESCRIPTION_CHARACTERS, TITLE_CHARACTERS
from sayonce.drafting.evidence import is_made_up
from sayonce.drafting.trimming import trimmed
from sayonce.llm.backend import Message, Reply, estimate_tokens
from sayonce.llm.desk import Desk
from sayonce.llm.gateway import Shape
from sayonce.llm.replies import read_line, read_prose
from sayonce.llm.together import together
from sayonce.llm.windows import condense
from sayonce.text.document import Document
from sayonce.text.sentences import without
from sayonce.text.tells import SIGNPOST
from sayonce.text.words import capitalised, count_words, plain, share_mentioned

_SAMPLES = 3
_ECHOES_BODY = 0.72


@dataclass(frozen=True)
class Frame:
    title: str
    description: str
    introduction: str
    closing_heading: str
    conclusion: str


UNWRITTEN = Frame("…", "…", "…", "…", "…")
"""Holds the frame's lines, so that the body can be edited meanwhile."""


def showing_whole(desk: Desk, body: Document) -> Message | None:
    """None if the body is too long, or the model so small that it would copy from it."""
    fits = estimate_tokens(body.source) <= desk.gateway.context_tokens // 2
    return desk.system("framer", body=body.source) if fits and not desk.gateway.small else None


async def write_frame(desk: Desk, body: Document) -> Frame:
    gateway, room = desk.gateway, desk.gateway.context_tokens // 2
    gist = _gist(body, each_paragraph=not gateway.small)
    gist = await condense(gateway, "frame/summary", gist, room, body.language)
    # A single line has no need of the whole body, which each of its samples would pay for.
    lines = _Framer(desk, desk.system("framer", body=gist), body)
    prose = _Framer(desk, showing_whole(desk, body) or lines.prefix, body)
    return Frame(
        *await together(
            [
                lines.title(),
                lines.description(),
                prose.paragraph("introduction", _ECHOES_BODY),
                lines.closing_heading(),
                prose.paragraph("conclusion", 0.9),
            ]
        )
    )


def _gist(body: Document, each_paragraph: bool) -> str:
    """Each section's heading, and the sentence that opens it or each of its paragraphs."""
    lines = []
    for part in body.parts:
        openers = [next(run).text for _, run in groupby(part.sentences, lambda s: s.block.id)]
        if openers:
            lines.append(f"{part.heading}: {' '.join(openers if each_paragraph else openers[:1])}")
    return "\n".join(lines)


@dataclass(frozen=True)
class _Framer:
    desk: Desk
    prefix: Message
    body: Document

    @property
    def keyword(self) -> str:
        return next(iter(self.desk.brief.keywords), "")

    async def title(self) -> str:
        titles = [title.rstrip(".") for title in await self._lines("title", 14)]
        # The topic may be a better title than any that a small model thinks up.
        topic = capitalised(" ".join(self.desk.brief.topic.split()))
        if self.desk.embedder.is_english:
            titles.insert(0 if self.desk.gateway.small else len(titles), topic)
        return min(titles, key=partial(self._misfit, limits=TITLE_CHARACTERS))

    async def description(self) -> str:
        samples = 2 * _SAMPLES if self.desk.gateway.small else _SAMPLES
        # Or the embedded model begins with "This article will teach you".
        opening = "Learn" if self.desk.embedder.is_english else ""
        lines = await self._lines("description", 35, samples, opening)
        return min(lines, key=partial(self._misfit, limits=DESCRIPTION_CHARACTERS))

    async def closing_heading(self) -> str:
        if self.desk.gateway.small and self.desk.embedder.is_english:
            return "Conclusion"
        taken = {part.heading.casefold() for part in self.body.parts}
        headings = await self._lines("closing_heading", 8)
        return min(headings, key=lambda h: (h.casefold() in taken, count_words(h) > 6)).rstrip(".")

    async def paragraph(self, name: str, echo: float) -> str:
        """The best of a few samples, less any sentence that echoes the body."""
        words = frame_words(self.desk.brief.words)
        said = [sentence.text for sentence in self.body.sentences]
        shape = Shape(self.desk.tokens(words + 40), 0.8, stop=("\n\n",), enough_words=words)
        read = partial(read_prose, language=self.body.language)
        samples = await self._samples(name, shape, read, _SAMPLES if self.desk.gateway.small else 1)

        def without_echoes(text: str) -> str:
            sentences = tuple(s.source for s in Document.parse(text, self.body.language).sentences)
            likeness = self.desk.embedder.similarities(list(map(plain, sentences)), said)
            echoes = {
                sentence
                for sentence, scores in zip(sentences, likeness, strict=True)
                if scores.max(initial=0) >= echo
                or SIGNPOST.search(sentence)
                or is_made_up(self.desk, plain(sentence))
            }
            return " ".join(without(sentences, echoes)) if echoes else text

        def fault(text: str) -> float:
            return max(0, 1 - count_words(text) / words) + 0.4 * self._lacks_keyword(text)

        best = min(filter(None, map(without_echoes, samples)), key=fault, default=samples[0])
        best = capitalised(best.removeprefix("In conclusion, "))
        return trimmed(Document.parse(best, self.body.language), words + 15).source.strip()

    def _misfit(self, text: str, limits: range) -> tuple[int, bool]:
        outside = max(limits[0] - len(text), len(text) - limits[-1], 0)
        return outside, self._lacks_keyword(text)

    def _lacks_keyword(self, text: str) -> bool:
        return bool(self.keyword) and share_mentioned(self.keyword, text) < 1

    async def _lines(
        self, name: str, words: int, samples: int = _SAMPLES, opening: str = ""
    ) -> list[str]:
        shape = Shape(self.desk.tokens(words), 0.8, opening, stop=("\n",), enough_words=12)
        return await self._samples(name, shape, read_line, samples)

    async def _samples(
        self, name: str, shape: Shape, read: Callable[[Reply], str], count: int
    ) -> list[str]:
        gateway = self.desk.gateway
        task = gateway.user(name, words=frame_words(self.desk.brief.words), keyword=self.keyword)
        asking = (f"frame/{name}", self.prefix, task)
        # One usable sample is enough. A small model may fail at the rest.
        samples = await together(
            gateway.try_ask(*asking, shape=shape, read=read, sample=sample)
            for sample in range(count if count > 1 else 0)
        )
        return list(filter(None, samples)) or [await gateway.ask(*asking, shape=shape, read=read)]
