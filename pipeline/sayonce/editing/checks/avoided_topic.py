"""A sentence on a subject that the brief says to leave out."""

from collections.abc import Iterator

from sayonce.domain.finding import Finding
from sayonce.editing.subject import Subject
from sayonce.text.coverage import strays_into

NAME = "avoided-topic"


def check(subject: Subject) -> Iterator[Finding]:
    if not (subject.brief and subject.brief.avoid):
        return
    subject.embedder.embed([sentence.text for sentence in subject.document.sentences])
    for sentence in subject.document.sentences:
        if topic := strays_into(subject.brief.avoid, sentence.text, subject.embedder):
            message = f"is about “{topic}”, which the brief avoids"
            yield subject.finding(NAME, sentence, message, serious=True, remedy="cut")
