"""Joins an edited body to the introduction and conclusion that were written meanwhile."""

from dataclasses import replace
from itertools import count

from sayonce.editing.subject import Subject
from sayonce.text.document import Block, Part


def with_frame(edited: Subject, framed: Subject) -> Subject:
    """The body's blocks keep their ids, and so whatever the editor has learnt about them."""
    new_ids = count(max(block.id for block in edited.document.blocks) + 1)

    def renumbered(part: Part) -> list[Block]:
        return [replace(block, id=next(new_ids)) for block in part.blocks]

    first, *_, last = framed.document.parts
    body = [block for part in edited.document.parts[1:-1] for block in part.blocks]
    return replace(
        framed,
        document=edited.document.with_blocks([*renumbered(first), *body, *renumbered(last)]),
        verdicts=edited.verdicts,
        read_through=edited.read_through,
        claims=edited.claims,
    )
