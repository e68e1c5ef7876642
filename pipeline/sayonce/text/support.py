"""Finds the passage that supports a sentence, as far as that needs no language model."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sayonce.domain.evidence import Claim, Passage
from sayonce.text.entailment import Entailer
from sayonce.text.retrieval import RELEVANT, Index
from sayonce.text.specifics import Specifics
from sayonce.text.words import stems

_NEAREST = 8
_READ = 2  # of the nearest that have the sentence's specifics
_SURE, _UNLIKELY = 0.85, 0.5
_CONSTANTS = "1 2 3 4 5 6 7 8 9 10 12 24 52 60 100 365 1000"  # that a sum may use with no source
_CONTRADICTED = 0.9
_SAME_MATTER = 0.6  # entailment models call any sentence on another matter a contradiction
_QUOTATION_MARKS = re.compile('["“”]')  # code has checked what is between them


class Support:
    def __init__(
        self, index: Index, english: bool, entailer: Entailer | None, given: str = ""
    ) -> None:
        """With no `entailer`, every claim that code passes is doubtful.

        The names that are `given`, as in the brief, need not be in each passage.
        """
        self._index = index
        self._english = english
        self._entailer = entailer
        self._given = given
        self._weighed: dict[tuple[str, bool], Claim] = {}

    def weigh(self, sentence: str, joining: bool = False) -> Claim:
        """`joining` lets two passages support it together."""
        if (sentence, joining) not in self._weighed:
            self._weighed[sentence, joining] = self._weigh(sentence, joining)
        return self._weighed[sentence, joining]

    def specifics(self, sentence: str) -> Specifics:
        """Its own: the user answers for those in the brief."""
        return Specifics.of(sentence, self._english).beyond(self._given)

    def lacking(self, sentence: str, passages: Sequence[Passage]) -> str:
        """A figure, quotation or name that the passages do not have."""
        every, own = Specifics.of(sentence, self._english), self.specifics(sentence)
        return replace(every, names=own.names).beyond(_read(passages)).first

    def weigh_sum(self, sentence: str, results: Sequence[Passage]) -> Claim:
        """A calculation shows only that a result follows from its operands, which need a passage.

        What the result is said to be a count of is for the votes: entailment models cannot add.
        """
        near = self._index.search(sentence, _NEAREST, RELEVANT)
        worked = " ".join(result.place for result in results)
        operands = self.specifics(re.sub(r"[^\d.]+", " ", worked)).beyond(_CONSTANTS)
        passages = near[:1]
        for passage in near[1:]:
            missing = operands.beyond(_read(passages))
            passages += [passage] if missing.beyond(passage.text) != missing else []
        lacking = operands.beyond(_read(passages)).first
        lacking = lacking or self.lacking(sentence, [*passages, *results])
        if lacking:
            return Claim(text=sentence, passages=near[:1], lacking=lacking)
        return Claim(text=sentence, passages=(*passages, *results), supported=None)

    def follows(self, sentence: str, original: str) -> bool:
        """Whether a rewording adds nothing, as far as the entailment model can tell."""
        return not self._entailer or self._entailer.odds(original, sentence).entailment >= _SURE

    def _weigh(self, sentence: str, joining: bool) -> Claim:
        if not (near := self._index.search(sentence, _NEAREST, RELEVANT)):
            return Claim(text=sentence, lacking=self.specifics(sentence).first)
        options: list[tuple[Passage, ...]] = [(passage,) for passage in near]
        options = [option for option in options if not self.lacking(sentence, option)][:_READ]
        if joining and (pair := _pair(sentence, near)) and not self.lacking(sentence, pair):
            options.append(pair)
        if not options:
            return Claim(text=sentence, passages=near[:1], lacking=self.lacking(sentence, near[:1]))
        claims = []
        for option in options:
            claims.append(claim := self._read_against(sentence, option))
            if claim.supported:
                return claim
        best = max(claims, key=lambda claim: claim.entailment or 0)
        return best if best.supported is None else claims[0]

    def _read_against(self, sentence: str, passages: tuple[Passage, ...]) -> Claim:
        claim = Claim(text=sentence, passages=passages, supported=None)
        if self._entailer is None:
            return claim
        odds = self._entailer.odds(_read(passages), _QUOTATION_MARKS.sub("", sentence))
        claim = claim.but(entailment=odds.entailment)
        if odds.entailment >= _UNLIKELY:
            return claim.but(supported=odds.entailment >= _SURE or None)
        on_the_matter = self._index.search(sentence, 1, _SAME_MATTER) == list(passages)
        contradicted = on_the_matter and odds.contradiction >= _CONTRADICTED
        return claim.but(supported=False, contradicted=contradicted)


def _read(passages: Sequence[Passage]) -> str:
    """With their origins, since a passage says "it", and a tool's result may be a bare figure."""
    return "\n".join(f"{passage.origin}: {passage.text}" for passage in passages)


def _pair(sentence: str, near: Sequence[Passage]) -> tuple[Passage, ...]:
    """The nearest passage, and the one that has most of what that one lacks."""
    rest = stems(sentence) - stems(_read(near[:1]))
    second = max(near, key=lambda passage: len(rest & stems(passage.text)))
    return (near[0], second) if len(rest & stems(second.text)) >= 2 else ()
