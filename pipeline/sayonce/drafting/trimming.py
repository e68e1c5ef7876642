"""Shortens a text that overran, by whole sentences."""

from dataclasses import replace

from sayonce.text.document import Document
from sayonce.text.sentences import is_whole, masked

_TOLERANCE = 1.06


def trimmed(document: Document, words: int) -> Document:
    """Paragraphs lose their last sentences, the longest first, so each keeps its point."""
    blocks = list(document.blocks)
    while sum(block.words for block in blocks) > words * _TOLERANCE:
        spare = [
            (block.words, index)
            for index, block in enumerate(blocks)
            if block.kind == "paragraph"
            and len(sentences := document.split(block)) > 1
            and is_whole(sentences[-1])  # one that ends in a colon leads into a list or code
            and masked(sentences[-1]) == sentences[-1]
        ]
        if not spare:
            break
        block = blocks[index := max(spare)[1]]
        shorter = block.text.removesuffix(document.split(block)[-1]).rstrip()
        blocks[index] = replace(block, text=shorter)
    return document.with_blocks(blocks)
