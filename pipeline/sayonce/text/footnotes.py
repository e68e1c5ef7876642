"""Puts footnotes on sentences, and takes them off. Models write none of their own."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from itertools import count
from urllib.parse import quote

from sayonce.domain.evidence import Passage
from sayonce.text.document import Block, Document
from sayonce.text.sentences import CODE
from sayonce.text.words import escaped, plain

_MARK = re.compile(rf"{CODE}|(?<!\\) ?\[\^(?P<label>[^\]\s]+)\](?P<defines>:)?")
_DEFINITION = re.compile(r"\s*\[\^([^\]\s]+)\]:\s*(.*)", re.DOTALL)


def reference(passage: Passage) -> str:
    """A footnote's text. The passages of one place share it."""
    title, place = (escaped(text).replace("<", "&lt;") for text in (passage.title, passage.place))
    title = title or "Untitled"
    if re.match(r"https?://", passage.url, re.IGNORECASE):
        title = f"[{title}]({quote(passage.url, safe='%/:=&?~#+!$,;@*')})"
    else:
        title = f"*{title}*"
    ending = "" if place.endswith((".", "?", "!")) else "."
    return f"{title}, {place}{ending}" if place else f"{title}."


def definitions(document: Document) -> dict[str, str]:
    """From each label to its text."""
    return dict(filter(None, map(defined_by, document.blocks)))


def defined_by(block: Block) -> tuple[str, str] | None:
    found = _DEFINITION.fullmatch(block.text) if block.kind == "other" else None
    return (found[1], found[2]) if found else None


def labels_in(markdown: str) -> list[str]:
    return [mark["label"] for mark in _MARK.finditer(markdown) if mark["label"]]


def without_footnotes(markdown: str, but: Collection[str] = ()) -> str:
    """The text less every mark and definition, `but` for those with the given labels."""
    if "[^" not in markdown:
        return markdown

    document = Document.parse(markdown)
    defined_here = definitions(document)

    def unmarked(mark: re.Match[str]) -> str:
        label = mark["label"] or ""
        is_footnote = label.isdigit() or label in defined_here  # and not [^a-z], in a pattern
        return (mark["defines"] or "") if is_footnote and label not in but else mark[0]

    return "".join(
        block.source
        if block.kind in ("code", "front_matter")
        else _MARK.sub(unmarked, block.source)
        for block in document.blocks
        if (defined := defined_by(block)) is None or defined[0] in but
    )


def with_footnotes(
    document: Document,
    cited: Mapping[str, Sequence[Passage]],
    within: Collection[int] | None = None,
) -> str:
    """`cited` gives the passages behind each sentence. Footnotes that exist keep their labels.

    Given `within`, only the blocks with those ids are marked.
    """
    existing = definitions(document)
    labels = {text: label for label, text in existing.items()}
    unused = (str(number) for number in count(1) if str(number) not in existing)

    def marks(sentence: str) -> str:
        references = dict.fromkeys(map(reference, cited.get(plain(sentence), ())))
        labels.update({text: next(unused) for text in references if text not in labels})
        return "".join(f"[^{labels[text]}]" for text in references)

    blocks = [
        _marked(block, document, marks)
        if block.is_prose and (within is None or block.id in within)
        else block
        for block in document.blocks
    ]
    text = document.with_blocks(blocks).source
    added = "".join(
        f"[^{label}]: {ref}\n" for ref, label in labels.items() if label not in existing
    )
    if not added:
        return text
    return text.rstrip() + ("\n" if defined_by(blocks[-1]) else "\n\n") + added


def without_orphans(markdown: str, labels: Collection[str]) -> str:
    """Less the definitions, among those labels, that no sentence points at any more."""
    blocks = Document.parse(markdown).blocks
    citing = (block for block in blocks if block.kind != "code" and not defined_by(block))
    used = {label for block in citing for label in labels_in(block.text)}
    orphans = set(labels) - used
    return "".join(b.source for b in blocks if (defined_by(b) or [""])[0] not in orphans)


def _marked(block: Block, document: Document, marks: Callable[[str], str]) -> Block:
    pieces, position = [], 0
    for sentence in document.split(block):
        end = block.text.index(sentence, position) + len(sentence)
        pieces += [block.text[position:end], marks(sentence)]
        position = end
    return replace(block, text="".join(pieces) + block.text[position:])
