"""A sentence that says what an earlier one said."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sayonce.domain.finding import Finding
from sayonce.editing.checks.misplaced_point import misplaced
from sayonce.editing.subject import Subject
from sayonce.text.document import Sentence
from sayonce.text.tells import SIGNPOST
from sayonce.text.wording import Wording
from sayonce.text.words import count_words, words_of

NAME = "restatement"

FEWEST_WORDS = 6
BORDERLINE = 0.72
_CERTAIN = 0.84
_NEIGHBOUR_ALLOWANCE = 0.07  # sentences of one section share a subject without repeating
_RECAP_ALLOWANCE = 0.2  # a conclusion may recap, but not copy
_PHRASE_WORDS = 8
_OPENING_WORDS = 4
_PHRASE_BONUS = 0.12
_USUAL_WORDING = 0.2
_WORDING_WEIGHT = 0.6
_NEAREST = 4
_ROWS_AT_ONCE = 256
_SPECIFICS = re.compile(r"\d+(?:[.,]\d+)*|`[^`]+`")
_NEGATION = re.compile(
    r"\b(?:not(?! only| just| merely)|never|no|cannot|nicht|kein\w*|pas|nunca)\b|n['’]t\b", re.I
)


@dataclass(frozen=True)
class Pair:
    earlier: Sentence
    later: Sentence
    certain: bool

    @property
    def texts(self) -> tuple[str, str]:
        return self.earlier.text, self.later.text


def check(subject: Subject) -> Iterator[Finding]:
    previews = _previews(subject)
    flagged = set()
    for pair in suspect_pairs(subject):
        if pair.certain or subject.verdicts.get(pair.texts):
            flagged.add(pair.later)
            line = subject.document.line_of(pair.earlier.block, pair.earlier.source)
            verb = "previews" if pair.later.section < pair.earlier.section else "restates"
            message = f"{verb} line {line}: “{pair.earlier.text}”"
            yield subject.finding(NAME, pair.later, message, serious=True, remedy="cut")
    # Half a road map is worse than none.
    broken = {sentence.block for sentence in previews if sentence in flagged}
    for sentence in previews:
        if sentence.block in broken and sentence not in flagged:
            message = "is part of a preview of the sections"
            yield subject.finding(NAME, sentence, message, remedy="cut")


def comparable(subject: Subject) -> list[Sentence]:
    return [s for s in subject.document.sentences if count_words(s.text) >= FEWEST_WORDS]


def suspect_pairs(subject: Subject) -> Iterator[Pair]:
    """For each sentence, the earlier one that it most nearly repeats, if any comes close."""
    # Of a point made twice, the copy outside its own section is the one to go.
    trespassers = {sentence for sentence, _ in misplaced(subject)}
    sentences = [sentence for sentence in comparable(subject) if sentence not in trespassers]
    # A preview goes before its subject does, and our own introduction was written last.
    previews = set(_previews(subject))
    sentences.sort(key=lambda s: s in previews or bool(subject.plan and not s.section))
    wording = Wording([sentence.text for sentence in sentences])
    vectors = subject.embedder.embed([sentence.text for sentence in sentences])
    sections = np.array([sentence.section for sentence in sentences])
    first_use: dict[tuple[str, ...], int] = {}
    conclusion = subject.conclusion
    going: list[int] = []
    for index, later in enumerate(sentences):
        if index % _ROWS_AT_ONCE == 0:
            rows = vectors[index : index + _ROWS_AT_ONCE] @ vectors[: index + _ROWS_AT_ONCE].T
        scores = rows[index % _ROWS_AT_ONCE, :index]
        sharers = {first_use.setdefault(phrase, index) for phrase in _phrases(later)} - {index}
        if not index:
            continue
        scores[going] = 0  # so that what a cut sentence repeats is always in one that stays
        copied = scores.max() > 0.97
        same_section = sections[:index] == later.section
        scores[list(sharers)] += _PHRASE_BONUS
        scores[same_section] -= _NEIGHBOUR_ALLOWANCE
        if not copied:
            recap = ~same_section if later.section == conclusion else sections[:index] == conclusion
            scores[recap] -= _RECAP_ALLOWANCE
        # Shared words can nominate a pair, but only meaning makes it certain.
        nearest = np.argsort(scores)[-_NEAREST:]
        shared = np.array([wording.overlap(index, near) - _USUAL_WORDING for near in nearest])
        # Within a section, the same subject in other words is mostly an explanation.
        shared = np.where(same_section[nearest], shared, shared.clip(0))
        weighed = scores[nearest] + _WORDING_WEIGHT * shared
        if weighed.max() >= BORDERLINE:
            best = nearest[weighed.argmax()]
            earlier, score = sentences[best], scores[best]
            alike = (copied or score >= _CERTAIN) and not differs_in_fact(earlier, later)
            pair = Pair(earlier, later, certain=bool(alike))
            if pair.certain or subject.verdicts.get(pair.texts, True):
                going.append(index)
            yield pair


def differs_in_fact(earlier: Sentence, later: Sentence) -> bool:
    """Embeddings barely see a changed figure, identifier or "not"."""
    new = set(_SPECIFICS.findall(later.source)) - set(_SPECIFICS.findall(earlier.source))
    return bool(new) or bool(_NEGATION.search(later.text)) != bool(_NEGATION.search(earlier.text))


def _previews(subject: Subject) -> list[Sentence]:
    """The introduction's sentences that announce what is to come."""
    first = next((part.sentences for part in subject.document.parts if part.sentences), ())
    return [sentence for sentence in first if SIGNPOST.search(sentence.text)]


def _phrases(sentence: Sentence) -> Iterator[tuple[str, ...]]:
    """Its runs of words, and its opening, which counts within its section only."""
    words = words_of(sentence.text)
    yield (str(sentence.section), *words[:_OPENING_WORDS])
    yield from zip(*(words[offset:] for offset in range(_PHRASE_WORDS)), strict=False)
