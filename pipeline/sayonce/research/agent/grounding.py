"""Holds a model's sentences to the passages that it was shown."""

import re
from collections.abc import Iterable, Sequence

from sayonce.domain.evidence import Passage
from sayonce.research.agent.trail import labelled
from sayonce.text.meaning import Embedder
from sayonce.text.sentences import ADDRESS, split_sentences
from sayonce.text.specifics import Specifics
from sayonce.text.words import share_mentioned

_SUPPORTED = 0.6


def lacking(sentence: str, texts: Iterable[str], english: bool) -> set[str]:
    """The sentence's figures and addresses that none of the texts has."""
    text = "\n".join(texts)
    figures = Specifics.of(re.sub(ADDRESS, "", sentence), english).beyond(text).figures
    addresses = {address for address in re.findall(ADDRESS, sentence) if address not in text}
    return {figure.text for figure in figures} | addresses


def sentences_of(text: str) -> list[str]:
    return [sentence for line in text.splitlines() for sentence in split_sentences(line)]


def resting_on(
    sentence: str, passages: Sequence[Passage], goal: str, embedder: Embedder
) -> list[Passage]:
    """The passages that a sentence draws on. Empty if it is unlike them, or invents a figure."""
    said = {passage: f"{labelled(passage)} {passage.url}" for passage in passages}

    def beyond(used: Sequence[Passage]) -> set[str]:
        return lacking(sentence, [goal, *(said[each] for each in used)], embedder.is_english)

    if not passages or beyond(passages):
        return []

    def support(passage: Passage) -> float:
        meaning = embedder.closest(sentence, [said[passage], *sentences_of(passage.text)])
        return round(max(meaning, share_mentioned(sentence, f"{goal} {said[passage]}")), 3)

    best, *others = sorted(passages, key=support, reverse=True)
    if support(best) < _SUPPORTED:
        return []
    used = [best]
    for passage in others:
        if beyond([*used, passage]) < beyond(used):
            used.append(passage)
    return used
