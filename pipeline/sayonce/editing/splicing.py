"""Applies patches to a document. Every other byte stays as it was."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import count

from sayonce.domain.finding import Patch
from sayonce.text.document import Block, Document


def apply_patches(document: Document, patches: Iterable[Patch]) -> Document:
    texts: dict[int, str] = {}
    above: dict[int, list[str]] = {}
    below: dict[int, list[str]] = {}
    merging: set[int] = set()
    for patch in patches:
        block = document.block(patch.finding.block)
        if patch.finding.remedy == "merge":
            merging.add(block.id)
        elif patch.old:
            texts[block.id] = _spliced(texts.get(block.id, block.text), patch.old, patch.new)
        elif patch.finding.remedy == "subhead":
            above.setdefault(block.id, []).append(patch.new)
        else:
            below.setdefault(document.part_of(block.id).blocks[-1].id, []).append(patch.new)

    new_ids = count(max((block.id for block in document.blocks), default=0) + 1)
    newline = "\r\n" if "\r\n" in document.source else "\n"

    def fresh(markdown: str) -> list[Block]:
        parsed = Document.parse(re.sub(r"\r?\n", newline, markdown))
        return [replace(block, id=next(new_ids)) for block in parsed.blocks]

    blocks: list[Block] = []
    text = ""
    for block in document.blocks:
        for markdown in above.get(block.id, []):
            blocks += fresh(markdown + "\n\n")
        text_above, text = text, texts.get(block.id, block.text)
        # If the paragraph above is cut, this one has nothing to do with the one before that.
        if block.id in merging and text and text_above and blocks[-1].kind == "paragraph":
            blocks[-1] = replace(blocks[-1], text=f"{blocks[-1].text} {text}", tail=block.tail)
        elif text == block.text:
            blocks.append(block)
        elif text:
            first, *others = fresh(text + block.tail) if _is_parted(block, text) else [None]
            blocks += [replace(first, id=block.id) if first else replace(block, text=text), *others]
        elif blocks and block.kind == "item":
            # The list's last item carries the blank line that ends the list.
            blocks[-1] = replace(blocks[-1], tail=max(blocks[-1].tail, block.tail, key=len))
        for markdown in below.get(block.id, []):
            if blocks:
                blocks[-1] = replace(blocks[-1], tail=2 * newline)
            blocks += fresh(markdown + "\n\n")
    return document.with_blocks(blocks)


def _is_parted(block: Block, text: str) -> bool:
    return block.kind == "paragraph" and bool(re.search(r"\n\r?\n", text))


def _spliced(text: str, old: str, new: str) -> str:
    # The last occurrence: of a sentence said twice in one block, the first one stays.
    before, found, after = text.rpartition(old)
    if not found:
        return text
    if new:
        return before + new + after
    return before + after.lstrip() if after.strip() else before.rstrip()
