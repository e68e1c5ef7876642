"""A section that does not sound like the house's sample posts."""

from collections.abc import Iterator
from statistics import mean

from sayonce.domain.finding import Finding
from sayonce.editing.subject import Subject
from sayonce.text.voice import CONTRACTION
from sayonce.text.words import count_words

NAME = "voice"

_TOO_LONG = 1.6


def check(subject: Subject) -> Iterator[Finding]:
    if not (voice := subject.voice):
        return
    limit = voice.sentence_words * _TOO_LONG
    for part in subject.document.parts:
        lengths = [count_words(sentence.text) for sentence in part.sentences]
        for sentence, words in zip(part.sentences, lengths, strict=True):
            if words > limit and mean(lengths) > limit:
                message = f"has {words} words; the house writes sentences of {voice.sentence_words}"
                yield subject.finding(NAME, sentence, message, remedy="rewrite")
            elif not voice.uses_contractions and (short := CONTRACTION.search(sentence.text)):
                message = f"uses the contraction “{short[0]}”; the house uses none"
                yield subject.finding(NAME, sentence, message, remedy="rewrite")
