"""Lessons that code can count: words that an editor changes, or cuts, wherever they stand."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from sayonce.learning.hindsight import Hindsight, Triple
from sayonce.text.lessons import ban, preference
from sayonce.text.sentences import split_sentences
from sayonce.text.words import plain, stems, term_pattern

_TOKEN = re.compile(r"\w+(?:[-'’.]\w+)*|[^\w\s]")
_WORDS = re.compile(r"[^\W\d]+(?:[-'’. ][^\W\d]+)*")  # a changed number is a fact, and no habit
_LONGEST = 4
_OPENING = 3
_HABIT = 2


class _Change(NamedTuple):
    old: str
    new: str
    """Empty for a cut."""


def habits(articles: Sequence[Hindsight], since: float) -> list[str]:
    """Changes that were made more than once, that spared no instance, and that are still made."""
    counts: Counter[_Change] = Counter()
    recent: set[_Change] = set()
    finals = [" ".join(s.text for s in article.final.sentences) for article in articles]
    for article, final in zip(articles, finals, strict=True):
        for triple in (triple for triple in article.triples if triple.by_person):
            changes = [c for c in _changes(triple, article.brief.language) if _is_gone(c, final)]
            counts.update(changes)
            recent.update(changes if triple.created > since else ())
    lessons: dict[str, str] = {}
    # A term that gave way to several others is banned, since no one of them is the house's word.
    for old, count in Counter(change.old for change in counts.elements()).most_common():
        ways = [change for change in counts if change.old == old]
        if count >= _HABIT and recent.intersection(ways):
            agreed = len(ways) == 1 and ways[0].new
            lessons[old] = preference(agreed, old) if agreed else ban(old)
    return list(lessons.values())


def _changes(triple: Triple, language: str) -> Iterator[_Change]:
    draft, accepted = plain(triple.draft), plain(triple.accepted)
    before, after = _TOKEN.findall(draft), _TOKEN.findall(accepted)
    folded = ([token.casefold() for token in side] for side in (before, after))
    matcher = SequenceMatcher(None, next(folded), next(folded), autojunk=False)
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        if tag in ("replace", "delete") and max(end - start, new_end - new_start) <= _LONGEST:
            old, new = (
                " ".join(run).strip(" ,") for run in (before[start:end], after[new_start:new_end])
            )
            opens_sentence = new_start == 0 or after[new_start - 1] in ".!?"
            if opens_sentence and new[1:].islower():
                new = new.lower()
            if _is_term(old) and (not new or _WORDS.fullmatch(new)):
                yield _Change(old.lower(), new)
    for sentence in split_sentences(draft, language):
        words = _TOKEN.findall(sentence)
        was_cut = len(stems(sentence) & stems(accepted)) < len(stems(sentence)) - 1
        if was_cut and _is_term(opening := " ".join(words[:_OPENING])):
            yield _Change(opening.lower(), "")


def _is_term(phrase: str) -> bool:
    return bool(_WORDS.fullmatch(phrase) and stems(phrase))


def _is_gone(change: _Change, final: str) -> bool:
    """But for where it is a part of the better term, as "Node" is of "Node.js"."""
    rest = term_pattern(change.new).sub("", final) if change.new else final
    return not term_pattern(change.old).search(rest)
