"""Holds a model's sentences to the passages that it was shown."""

import re
from collections.abc import Iterable, Sequence

from sayonce.domain.evidence import Passage
from sayonce.research.agent.trail import labelled
from sayonce.text.meaning import Embedder
from sayonce.text.sentences import ADDRESS, split_sentences
from sayonce.text.words import share_mentioned

_FIGURE = re.compile(rf"{ADDRESS}|\d+(?:[.,]\d+)*")
_SUPPORTED = 0.6


def figures(texts: Iterable[str]) -> set[str]:
    """Numbers and addresses, with 1,200.50 the same as 1200.5."""
    found = (figure for text in texts for figure in _FIGURE.findall(text))
    return {re.sub(r"[.,]0+$|(?<=[.,]\d)0$|[.,]", "", figure).lstrip("0") for figure in found}


def sentences_of(text: str) -> list[str]:
    return [sentence for line in text.splitlines() for sentence in split_sentences(line)]


def resting_on(
    sentence: str, passages: Sequence[Passage], goal: str, embedder: Embedder
) -> list[Passage]:
    """The passages that a sentence draws on. Empty if it is unlike them, or invents a figure."""
    said = {passage: f"{labelled(passage)} {passage.url}" for passage in passages}
    needed = figures([sentence]) - figures([goal])
    if not passages or needed - figures(said.values()):
        return []

    def support(passage: Passage) -> float:
        meaning = embedder.closest(sentence, [said[passage], *sentences_of(passage.text)])
        return round(max(meaning, share_mentioned(sentence, f"{goal} {said[passage]}")), 3)

    best, *others = sorted(passages, key=support, reverse=True)
    if support(best) < _SUPPORTED:
        return []
    used = [best]
    for passage in others:
        if (needed - figures(said[each] for each in used)) & figures([said[passage]]):
            used.append(passage)
    return used
