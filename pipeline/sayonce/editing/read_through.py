"""The model reads the text as a whole, and notes bad joins, contradictions and drift."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Literal

from sayonce.domain.finding import Finding
from sayonce.editing.checks import joins
from sayonce.editing.subject import Subject
from sayonce.llm.backend import Message, Reply
from sayonce.llm.gateway import Gateway, Shape
from sayonce.llm.together import together
from sayonce.llm.windows import windows
from sayonce.text.document import Part
from sayonce.text.words import plain

Scope = Literal["whole", "body", "ends"]

_NOTES = Shape(400, temperature=0)
_TASK_AND_NOTES = 900  # tokens
_NOTE = re.compile(r"(join|contradiction|term|voice)\W*\|(.+)\|(.+)", re.IGNORECASE)
_FEWEST_QUOTED_CHARACTERS = 15
_SAME_SENTENCE = 0.8


async def read_through(
    gateway: Gateway, subject: Subject, scope: Scope, body: Message | None = None
) -> list[Finding]:
    """In windows if it must be. `body` opens other requests too, so a server may have it cached."""
    parts = subject.document.parts
    noted = {"whole": parts, "body": parts[1:-1], "ends": (parts[0], parts[-1])}[scope]
    task = partial(gateway.user, "joins", scope=scope)
    rest = _text(noted) if scope == "ends" else ""
    if body and gateway.room(body, task(text=rest), reply_tokens=_NOTES.max_tokens) >= 0:
        prompts = [[body, task(text=rest)]]
    else:
        text = _text(noted if scope == "body" else parts)
        prompts = [[task(text=w)] for w in windows(text, gateway.context_tokens - _TASK_AND_NOTES)]
    step = f"edit/joins/{scope}"
    replies = await together(
        gateway.ask(step, *prompt, shape=_NOTES, read=lambda reply: reply, sample=number)
        for number, prompt in enumerate(prompts)
    )
    found = {note.quote: note for reply in replies for note in _notes(subject, noted, reply)}
    return list(found.values())


def followed(notes: Iterable[Finding], read: Subject, now: Subject) -> Iterator[Finding]:
    """Each on its sentence as that now stands, since code may have swapped a word or moved it."""
    for note in notes:
        sentences = now.document.parts[read.document.part_of(note.block).number].sentences
        likeness = now.embedder.similarities([plain(note.quote)], [s.text for s in sentences])[0]
        if likeness.max(initial=0) >= _SAME_SENTENCE:
            sentence = sentences[likeness.argmax()]
            yield note.but(block=sentence.block.id, quote=sentence.source)


def _text(parts: Iterable[Part]) -> str:
    return "".join(b.source for part in parts for b in part.blocks if b.kind != "front_matter")


def _notes(subject: Subject, parts: Iterable[Part], reply: Reply) -> Iterator[Finding]:
    """A note counts only if its quotation is really in those parts."""
    sentences = [sentence for part in parts for sentence in part.sentences]
    for line in reply.text.splitlines()[: -1 if reply.cut_off else None]:
        if not (note := _NOTE.search(line)):
            continue
        kind, quote = note[1].lower(), note[2].strip(' "“”*.…')
        quoted = [s for s in sentences if quote in s.text or quote in s.source]
        if quoted and len(quote) >= _FEWEST_QUOTED_CHARACTERS:
            yield subject.finding(
                joins.NAME,
                quoted[-1],
                f"{kind}: {note[3].strip()}",
                serious=kind == "contradiction",
                remedy="rewrite",
            )
