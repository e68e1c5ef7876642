"""Puts figures into a post's Markdown, and changes nothing else."""

import re
from collections.abc import Iterable
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise

from sayonce.domain.article import Picture
from sayonce.domain.finding import Finding
from sayonce.text.document import Block, Document, Part


def figure_markdown(picture: Picture, caption: str) -> str:
    title = f' "{_as_text(caption)}"' if caption else ""
    return f"![{_as_text(picture.alt)}]({picture.file}{title})"


def placed(document: Document, part: Part, file: str, markdown: str, sums_up: bool) -> Document:
    """In place of the file's earlier image. A new one goes early in its section, or sums it up."""
    blocks = list(document.blocks)
    image = re.compile(
        rf'!\[(?:\\.|[^\]\\])*\]\((?:\./)?{re.escape(file)}(?: +"(?:\\.|[^"\\])*")?\)'
    )
    for at, block in enumerate(blocks):
        if block.kind != "code" and image.search(block.text):
            blocks[at] = replace(block, text=image.sub(lambda _: markdown, block.text))
            return document.with_blocks(blocks)
    if file in document.source:  # in a form of a person's own, whose alt text is theirs too
        return document
    # Never between a list and the paragraph that leads into it.
    seams = (a for a, b in pairwise(part.blocks) if a.kind == b.kind == "paragraph")
    above = part.blocks[-1] if sums_up else next(seams, part.blocks[-1])
    figure = Block(
        max(block.id for block in blocks) + 1, "figure", markdown, tail=above.tail or "\n"
    )
    blocks[(at := document.index_of(above)) : at + 1] = [replace(above, tail="\n\n"), figure]
    return document.with_blocks(blocks)


def moved(findings: Iterable[Finding], before: str, after: str) -> tuple[Finding, ...]:
    """With the lines that their text has in `after`."""
    matcher = SequenceMatcher(None, before.split("\n"), after.split("\n"))
    runs = [(old, new) for tag, old, _, new, _ in matcher.get_opcodes() if tag != "insert"]

    def line_now(line: int) -> int:
        old, new = max((run for run in runs if run[0] < line), default=(0, 0))
        return line + new - old

    return tuple(finding.but(line=line_now(finding.line)) for finding in findings)


def _as_text(text: str) -> str:
    """Entities for some, since `inert` would rewrite those characters even if escaped."""
    entities = {"&": "&amp;", "<": "&lt;", '"': "&quot;", "]": "&#93;", "[": "&#91;"}
    one_line = " ".join(text.split())
    return re.sub(r'[&<"\[\]\\`*_~]', lambda mark: entities.get(mark[0], f"\\{mark[0]}"), one_line)
