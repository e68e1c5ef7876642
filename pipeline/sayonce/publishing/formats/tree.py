"""Questions that every format asks of the parsed text."""

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from markdown_it.tree import SyntaxTreeNode

from sayonce.rendering.html import plain_text

Node = SyntaxTreeNode


class Figure(NamedTuple):
    source: str
    alt: str
    caption: str


def picture_in(image: Node) -> Figure:
    assert image.token
    return Figure(
        str(image.attrs["src"]), plain_text(image.token), str(image.attrs.get("title", ""))
    )


def figure_in(block: Node) -> Figure | None:
    """A paragraph that holds only an image."""
    if block.type != "paragraph":
        return None
    inline = list(inline_of(block))
    return picture_in(inline[0]) if [node.type for node in inline] == ["image"] else None


def inline_of(block: Node) -> Iterator[Node]:
    """The text of a paragraph, a heading or a cell."""
    for child in block.children:
        if child.type == "inline":
            yield from (node for node in child.children if node.type != "text" or node.content)


def nodes_in(parent: Node, kind: str) -> list[Node]:
    return [node for node in parent.walk() if node.type == kind]


def linked_anchors(body: Node) -> set[str]:
    """The headings that the text links to. They must keep their ids."""
    addresses = (unquote(str(link.attrs["href"])) for link in nodes_in(body, "link"))
    return {address[1:] for address in addresses if address.startswith("#")}


def blocks_of(parent: Node) -> list[Node]:
    return [child for child in parent.children if child.type != "footnote_anchor"]


def code_in(block: Node) -> tuple[str, str]:
    """Its text, and its language if that is a plain name."""
    language = (block.info.split() or [""])[0]
    is_name = all(letter.isalnum() or letter in "+#-_." for letter in language)
    return block.content.removesuffix("\n"), language * is_name


def note_number(node: Node) -> int:
    return int(node.meta["id"]) + 1


def alignment_of(cell: Node) -> str:
    return str(cell.attrs.get("style", "")).removeprefix("text-align:")
