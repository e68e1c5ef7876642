"""A long run of a source's own words, outside quotation marks."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from sayonce.domain.evidence import Passage
from sayonce.domain.finding import Finding
from sayonce.editing.subject import Subject
from sayonce.text.document import Sentence
from sayonce.text.sentences import is_balanced, masked
from sayonce.text.specifics import without_quotations

NAME = "long-copy"

RUN_WORDS = 20
_FEWEST_TO_QUOTE = 5
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|\w+")


def check(subject: Subject) -> Iterator[Finding]:
    if subject.grounds is None:
        return
    runs = _runs(subject.grounds.index.passages)
    by_block: dict[int, list[Sentence]] = {}
    for sentence in subject.document.sentences:
        by_block.setdefault(sentence.block.id, []).append(sentence)
    for sentences in by_block.values():  # a run may go on from one sentence into the next
        found = [(s, word) for s in sentences for word in _WORD.finditer(_unquoted(s))]
        words = [word[0].casefold() for _, word in found]
        copied: dict[int, Passage] = {}
        for start in range(len(words) - RUN_WORDS + 1):
            if passage := runs.get(hash(tuple(words[start : start + RUN_WORDS]))):
                copied |= dict.fromkeys(range(start, start + RUN_WORDS), passage)
        for sentence in sentences:
            if places := _first_run([at for at in sorted(copied) if found[at][0] is sentence]):
                start, end = found[places[0]][1].start(), found[places[-1]][1].end()
                yield _finding(subject, sentence, start, end, copied[places[0]])


def _finding(
    subject: Subject, sentence: Sentence, start: int, end: int, passage: Passage
) -> Finding:
    """If it cannot be put in other words, it is put in quotation marks."""
    text = sentence.source
    start, end = text.rfind(" ", 0, start) + 1, f"{text} ".index(" ", end)
    quoted = f"{text[:start]}“{text[start:end]}”{text[end:]}"
    can_quote = is_balanced(text[start:end]) and masked(text)[start - 1 : start] != "X"
    message = f"copies “{passage.origin}” word for word"
    if not can_quote:
        return subject.finding(NAME, sentence, message, serious=True, remedy="repair")
    return subject.finding(
        NAME, sentence, message, serious=True, remedy="repair", replacement=quoted
    )


def _unquoted(sentence: Sentence) -> str:
    return without_quotations(sentence.source)


def _first_run(places: Sequence[int]) -> list[int]:
    run = [at for step, at in enumerate(places) if at == places[0] + step]
    return run if len(run) >= _FEWEST_TO_QUOTE else []


@lru_cache(maxsize=4)
def _runs(passages: tuple[Passage, ...]) -> dict[int, Passage]:
    runs: dict[int, Passage] = {}
    for passage in passages:
        words = _WORD.findall(passage.text.casefold())
        for start in range(len(words) - RUN_WORDS + 1):
            runs.setdefault(hash(tuple(words[start : start + RUN_WORDS])), passage)
    return runs
