"""A heading in another case than the house's."""

import re
from collections import Counter
from collections.abc import Iterator

from sayonce.domain.finding import Finding
from sayonce.editing.subject import Subject
from sayonce.text.sentences import masked

NAME = "heading-case"

_WORD = re.compile(r"[^\W\d_]+(?:['’.][^\W\d_]+)*")
_MINOR = re.compile(r"an?|and|as|at|but|by|for|from|in|nor|of|on|or|the|to|vs|with", re.IGNORECASE)


def check(subject: Subject) -> Iterator[Finding]:
    # Our own sections were planned in several samples, whose cases need not agree.
    case = subject.style.heading_case or ("sentence" if subject.plan else None)
    if not (case and subject.embedder.is_english):
        return
    names = _proper_names(subject)
    for block in subject.document.blocks:
        if block.kind == "heading" and (new := recased(block.text, case, names)) != block.text:
            message = f"is not in {case} case"
            yield subject.finding(NAME, block, message, remedy="replace", replacement=new)


def recased(heading: str, case: str, names: set[str]) -> str:
    letters = list(heading)
    words = list(_WORD.finditer(masked(heading)))
    for word in words:
        start, text = word.start(), word[0]
        if text[1:] != text[1:].lower() or (len(text) == 1 and text not in "Aa"):
            continue  # an acronym, a brand, "I", or masked code
        opens = word is words[0] or heading[:start].rstrip().endswith((".", "?"))
        if case == "title":
            opens = opens or heading[:start].rstrip().endswith(":")
            capital = opens or word is words[-1] or not _MINOR.fullmatch(text)
        else:
            capital = opens or text in names or text.startswith(("I'", "I’"))
        letters[start] = text[0].upper() if capital else text[0].lower()
    return "".join(letters)


def _proper_names(subject: Subject) -> set[str]:
    """The words that the prose mostly capitalises in mid-sentence."""
    texts = [sentence.text for sentence in subject.document.sentences]
    texts += [subject.brief.topic] if subject.brief else []
    uses = Counter(word for text in texts for word in _WORD.findall(text)[1:])
    return {word for word in uses if word[0].isupper() and uses[word] > uses[word.lower()]}
