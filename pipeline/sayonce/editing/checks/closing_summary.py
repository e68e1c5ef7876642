"""A summary that closes a section or a paragraph. Only the conclusion may recap."""

import re
from collections.abc import Iterator

from sayonce.domain.finding import Finding
from sayonce.editing.subject import Subject
from sayonce.text.words import capitalised

NAME = "closing-summary"

_SUMMING_UP = re.compile(
    r"""(?:in\ (?:summary|conclusion|short|essence|a\ nutshell)|to\ (?:sum\ up|summari[sz]e
    |conclude|recap)|overall|all\ in\ all|ultimately|en\ (?:résumé|conclusion|resumen|conclusión)
    |kurz\ gesagt|em\ resumo|in\ sintesi)[,:]\s+|(?=zusammenfassend\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_SEND_OFF = re.compile(
    r"""(?:by\ (?:following|implementing|taking|understanding|using|incorporating)|with)
    \ (?:these|this)\ (?:\w+\ ){0,2}(?:steps|tips|strategies|guidelines|practices|approach
    |techniques|methods|factors|precautions)\b[^,]*,
    |as\ we\ [^,]+,\ we(?:['’]ll|\ will)\ (?:continue|see|explore|discover|uncover)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_ALREADY_SAID = 0.5


def check(subject: Subject) -> Iterator[Finding]:
    parts = subject.document.parts
    for part in parts:
        if part.number == subject.conclusion or (len(parts) > 1 and not part.number):
            continue
        for index, sentence in enumerate(part.sentences[1:], 1):
            closes_paragraph = sentence.block.text.endswith(sentence.source)
            if not (closes_paragraph or sentence.block is part.prose[-1]):
                continue
            marker = _SUMMING_UP.match(sentence.source)
            if not (marker or _SEND_OFF.match(sentence.source)):
                continue
            said = [earlier.text for earlier in part.sentences[:index]]
            message = "sums up what the section has just said"
            if not marker or subject.embedder.closest(sentence.text, said) >= _ALREADY_SAID:
                yield subject.finding(NAME, sentence, message, remedy="cut")
            elif marker[0]:  # it says something new, so only the signpost goes
                rest = capitalised(sentence.source[marker.end() :])
                yield subject.finding(NAME, sentence, message, remedy="replace", replacement=rest)
