"""A term that is defined again."""

import re
from collections.abc import Iterator

from sayonce.domain.finding import Finding
from sayonce.editing.checks.restatement import differs_in_fact
from sayonce.editing.subject import Subject
from sayonce.text.document import Sentence
from sayonce.text.sentences import leans_back
from sayonce.text.words import stems

NAME = "defined-twice"

_DEFINITION = re.compile(
    r"(?P<term>(?:[\w'’-]+ ){0,3}?[\w'’-]+)(?: \([^()]+\)|, [^,]+,)? "
    r"(?:is (?:an?|the (?:process|practice|act|term))|refers to|is defined as|means"
    r"|ist eine?|est une?|es una?) "
)
_NO_TERM = re.compile(r"(?:there|here|what|another|one|if|when)\b", re.IGNORECASE)
_SAME_SENSE = 0.6


def check(subject: Subject) -> Iterator[Finding]:
    first: dict[frozenset[str], Sentence] = {}
    for sentence in subject.document.sentences:
        definition = _DEFINITION.match(sentence.text)
        if not definition or leans_back(sentence.text) or _NO_TERM.match(sentence.text):
            continue
        earlier = first.setdefault(frozenset(stems(definition["term"])), sentence)
        if (
            earlier is not sentence
            and sentence.section != subject.conclusion
            and subject.embedder.closest(sentence.text, [earlier.text]) >= _SAME_SENSE
            and not differs_in_fact(earlier, sentence)
        ):
            line = subject.document.line_of(earlier.block, earlier.source)
            message = f"defines “{definition['term']}” again, after line {line}"
            yield subject.finding(NAME, sentence, message, remedy="cut")
