"""A model talking to its user instead of to the reader."""

from collections.abc import Iterator

from sayonce.domain.finding import Finding
from sayonce.editing.subject import Subject
from sayonce.text.tells import CHAT_LEFTOVER

NAME = "chat-leftover"


def check(subject: Subject) -> Iterator[Finding]:
    for sentence in subject.document.sentences:
        if CHAT_LEFTOVER.search(sentence.text):
            message = "is left over from a chat with a model"
            yield subject.finding(NAME, sentence, message, serious=True, remedy="cut")
