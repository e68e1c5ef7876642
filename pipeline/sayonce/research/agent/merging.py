"""Merges notes that overlap, as a graph of thoughts: aggregate, score, refine, keep the best."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sayonce.domain.evidence import Note
from sayonce.llm.backend import Message, Reply, estimate_tokens
from sayonce.llm.gateway import Gateway, Shape
from sayonce.llm.together import together
from sayonce.research.agent.grounding import lacking, sentences_of
from sayonce.text.meaning import Embedder

_SAME = 0.85
"""The similarity at which two sentences say one thing."""
_CARRIED = 0.7
"""The similarity at which a sentence of the merged note carries one of the old."""
_DRAWN_FROM = 0.5
_MOST_SENTENCES = 16
"""In a group, so that its merge stays a small call."""
_SAMPLES = 2


async def merge_notes(gateway: Gateway, embedder: Embedder, notes: Sequence[Note]) -> list[Note]:
    return await together(
        _Merger(gateway, embedder, group, f"research/merge/{number}").merge()
        for number, group in enumerate(_groups(notes, embedder), 1)
    )


def _groups(notes: Sequence[Note], embedder: Embedder) -> list[list[Note]]:
    """A note joins the first group with which it shares a statement."""
    groups: list[list[Note]] = []
    for note in notes:
        for group in groups:
            theirs = _sentences(group)
            overlap = embedder.similarities(sentences_of(note.text), theirs).max(initial=0)
            if overlap >= _SAME and len(_sentences([*group, note])) <= _MOST_SENTENCES:
                group.append(note)
                break
        else:
            groups.append([note])
    return groups


def _sentences(notes: Sequence[Note]) -> list[str]:
    return list(dict.fromkeys(sentence for note in notes for sentence in sentences_of(note.text)))


@dataclass
class _Merger:
    gateway: Gateway
    embedder: Embedder
    notes: list[Note]
    step: str

    async def merge(self) -> Note:
        """It keeps every source, whichever wording wins."""
        if len(self.notes) == 1:
            return self.notes[0]
        thoughts = [" ".join(self.facts)]  # code's own, which loses nothing, is the one to beat
        if not self.gateway.small and len(self.facts) > 1:
            prompt = self.gateway.user("agent_merge", notes=self.notes)
            drafts = await together(self.ask(prompt, "aggregate", n) for n in range(_SAMPLES))
            best = max(drafts, key=self.score)
            thoughts = [best, *await self.refined(best), *thoughts]
        passages = dict.fromkeys(passage for note in self.notes for passage in note.passages)
        return self.notes[0].but(text=max(thoughts, key=self.score), passages=tuple(passages))

    @cached_property
    def facts(self) -> list[str]:
        """Each statement once. Like sentences with different figures are two statements."""
        facts: list[str] = []
        for sentence in _sentences(self.notes):
            if not self.holds(facts, sentence, _SAME):
                facts.append(sentence)
        return facts

    def holds(self, sentences: Sequence[str], fact: str, likeness: float) -> bool:
        like = [each for each in sentences if self.embedder.closest(fact, [each]) >= likeness]
        return bool(like) and not lacking(fact, like, self.embedder.is_english)

    def missing(self, text: str) -> list[str]:
        return [fact for fact in self.facts if not self.holds(sentences_of(text), fact, _CARRIED)]

    def added(self, text: str) -> list[str]:
        said = _sentences(self.notes)
        return [each for each in sentences_of(text) if not self.holds(said, each, _DRAWN_FROM)]

    def score(self, text: str) -> tuple[int, int]:
        """Faithful first, and then short."""
        return -len(self.missing(text)) - len(self.added(text)), -len(text)

    async def refined(self, draft: str) -> list[str]:
        missing, added = self.missing(draft), self.added(draft)
        if not (draft and (missing or added)):
            return []
        prompt = self.gateway.user("agent_refine", draft=draft, missing=missing, added=added)
        return [await self.ask(prompt, "refine")]

    async def ask(self, prompt: Message, step: str, sample: int = 0) -> str:
        shape = Shape(50 + estimate_tokens(" ".join(self.facts)), temperature=0.5)
        if self.gateway.room(prompt, reply_tokens=shape.max_tokens) < 0:
            return ""
        return await self.gateway.ask(
            f"{self.step}/{step}", prompt, shape=shape, read=_one_paragraph, sample=sample
        )


def _one_paragraph(reply: Reply) -> str:
    return " ".join(reply.text.split())
