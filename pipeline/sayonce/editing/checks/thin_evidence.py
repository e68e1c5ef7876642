"""An article, or a section, that the sources say too little for."""

from collections.abc import Iterator

from sayonce.domain.finding import Finding
from sayonce.editing.subject import Subject

NAME = "thin-evidence"

_PROMISE = 0.9


def check(subject: Subject) -> Iterator[Finding]:
    if not (subject.grounds and subject.brief and subject.plan):
        return
    top, words, asked = subject.document.blocks[0], subject.document.words, subject.brief.words
    if not subject.grounds.dossier.passages:
        message = "research found nothing on the topic, so the article rests on the model alone"
        yield subject.finding(NAME, top, message, subject.title, serious=True)
        return
    if words < _PROMISE * asked:
        message = f"the evidence ran out at {words} words of {asked}; add sources, or ask for fewer"
        yield subject.finding(NAME, top, message, subject.title, serious=True)
    for _, part in subject.planned():
        claims = [subject.claims.get(sentence.text) for sentence in part.sentences]
        if not any(claim and claim.supported for claim in claims):
            yield subject.finding(NAME, part.blocks[0], "cites nothing")
