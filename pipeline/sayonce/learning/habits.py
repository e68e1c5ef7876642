"""Lessons that code can count: words that an editor changes, or cuts, wherever they stand."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from sayonce.learning.hindsight import Hindsight, Triple
from sayonce.text.lessons import ban, preference
from sayonce.text.sentences import split_sentences
from sayonce.text.words import plain, share_mentioned, stems, term_pattern

_TOKEN = re.compile(r"\w+(?:[-'’.]\w+)*|[^\w\s]")
_WORDS = re.compile(r"[^\W\d]+(?:[-'’. ][^\W\d]+)*")  # a changed number is a fact, and no habit
_LONGEST = 4
_OPENING = 3
_HABIT = 2
_LEFT_OF_A_CUT = 0.5


class _Change(NamedTuple):
    old: str
    new: str
    """Empty for a cut."""


def habits(articles: Sequence[Hindsight], since: float) -> list[str]:
    """Changes that were made more than once, that spared no instance, and that are still made."""
    counts: Counter[_Change] = Counter()
    recent: set[_Change] = set()
    for article in articles:
        final = " ".join(sentence.text for sentence in article.final.sentences)
        for triple in (triple for triple in article.triples if triple.by_person):
            found = _changes(triple, article.brief.language, final)
            counts.update(changes := [change for change in found if _is_gone(change, final)])
            recent.update(changes if triple.created > since else ())
    by_term: dict[str, list[_Change]] = defaultdict(list)
    for change in counts:
        by_term[change.old].append(change)
    lessons: dict[str, str] = {}
    # A term that gave way to several others is banned, since no one of them is the house's word.
    for old, count in Counter(change.old for change in counts.elements()).most_common():
        ways = by_term[old]
        if count >= _HABIT and recent.intersection(ways):
            agreed = len(ways) == 1 and ways[0].new
            lessons[old] = preference(agreed, old) if agreed else ban(old)
    return list(lessons.values())


def _changes(triple: Triple, language: str, final: str) -> Iterator[_Change]:
    draft, accepted = plain(triple.draft), plain(triple.accepted)
    before, after = _tokens(draft), _tokens(accepted)
    for tag, start, end, new_start, new_end in SequenceMatcher(
        None, before, after, False
    ).get_opcodes():
        if tag not in ("replace", "delete") or max(end - start, new_end - new_start) > _LONGEST:
            continue
        old, new = (
            " ".join(run).strip(" ,") for run in (before[start:end], after[new_start:new_end])
        )
        if _is_term(old) and not new:
            yield _Change(old.lower(), "")
        elif _is_term(old) and not _is_grammar(old, new) and (spelt := _as_spelt(new, final)):
            yield _Change(old.lower(), spelt)
    if "\n\n" in triple.draft:  # a paragraph is cut for its matter, and not for its wording
        return
    for sentence in split_sentences(draft, language):
        words = _tokens(sentence)
        was_cut = len(words) > _LONGEST + 1 and share_mentioned(sentence, accepted) < _LEFT_OF_A_CUT
        if was_cut and _is_term(opening := " ".join(words[:_OPENING])):
            yield _Change(opening.lower(), "")


def _tokens(text: str) -> list[str]:
    """A first letter's case comes of its place, so only that of the others tells words apart."""
    return [token[0].lower() + token[1:] for token in _TOKEN.findall(text)]


def _is_term(phrase: str) -> bool:
    return bool(_WORDS.fullmatch(phrase) and stems(phrase))


def _is_grammar(old: str, new: str) -> bool:
    """One form of a word for another, as "needs" for "need"."""
    shorter, longer = sorted((old, new), key=len)
    return bool(re.fullmatch(rf"{re.escape(shorter.rstrip('ey'))}(e|y|i?es|s|i?ed|ing)", longer))


def _as_spelt(term: str, final: str) -> str:
    """Inside a sentence, where a capital means a name. Empty if it stands only at their starts."""
    inside = re.compile(rf"(?<=[^.!?] ){term_pattern(term).pattern}", re.IGNORECASE)
    return found[0] if _WORDS.fullmatch(term) and (found := inside.search(final)) else ""


def _is_gone(change: _Change, final: str) -> bool:
    """But for where it is a part of the better term, as "Node" is of "Node.js"."""
    better = re.compile(rf"\b{re.escape(change.new)}\b") if change.new else None
    return not term_pattern(change.old).search(better.sub("", final) if better else final)
