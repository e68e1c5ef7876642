"""Joins an edited body to the introduction and conclusion that were written meanwhile."""

from dataclasses import replace
from itertools import count

from sayonce.text.document import Block, Document, Part


def with_ends_of(edited: Document, framed: Document) -> Document:
    """The body's blocks keep their ids, and so whatever the editor has learnt about them."""
    new_ids = count(max(block.id for block in edited.blocks) + 1)

    def renumbered(part: Part) -> list[Block]:
        return [replace(block, id=next(new_ids)) for block in part.blocks]

    body = [block for part in edited.parts[1:-1] for block in part.blocks]
    return edited.with_blocks([*renumbered(framed.parts[0]), *body, *renumbered(framed.parts[-1])])
