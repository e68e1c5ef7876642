"""Ghost's own document format. What its editor has no node for goes into an HTML card."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from html import unescape
from itertools import groupby
from typing import Any

from sayonce.publishing.formats.html import Html
from sayonce.publishing.formats.tree import (
    Node,
    blocks_of,
    code_in,
    figure_in,
    inline_of,
    linked_anchors,
    nodes_in,
    note_number,
)
from sayonce.publishing.post import Post

Json = dict[str, Any]

_FORMATS = {"strong": 1, "em": 2, "s": 4, "u": 8, "code": 16, "sub": 32, "sup": 64, "mark": 128}
_LISTS = ("bullet_list", "ordered_list")
_CARD_FIELDS = {
    "image": ("src", "alt", "caption", "href", "cardWidth"),
    "codeblock": ("language", "code", "caption"),
    "html": ("html",),
}


class Lexical:
    def __init__(self, post: Post, addresses: Mapping[str, str]) -> None:
        self._post = post
        self._html = Html(addresses)
        self._linked = linked_anchors(post.body)

    def document(self) -> str:
        blocks = [node for block in self._post.body.children for node in self._block(block)]
        return json.dumps({"root": _element("root", blocks)}, ensure_ascii=False)

    def _block(self, node: Node) -> Iterator[Json]:
        if figure := figure_in(node):
            image = self._post.images.get(figure.source)
            yield _leaf(
                "image",
                src=self._html.address(figure.source),
                alt=figure.alt,
                caption=self._html.text(figure.caption),
                width=(image and image.width) or None,
                height=(image and image.height) or None,
                cardWidth="regular",
            )
        elif node.type in ("fence", "code_block"):
            code, language = code_in(node)
            yield _leaf("codeblock", code=code, language=language, caption="")
        elif node.type == "hr":
            yield _leaf("horizontalrule")
        elif self._is_native(node):
            yield self._native(node)
        else:
            if node.type == "footnote_block":
                yield _leaf("horizontalrule")
            yield _leaf("html", html=self._html.block(node))

    def _is_native(self, node: Node) -> bool:
        if nodes_in(node, "image"):
            return False
        kinds = [child.type for child in blocks_of(node)]
        match node.type:
            case "heading":  # Ghost would give it another id
                return node.attrs["id"] not in self._linked
            case "blockquote":
                return kinds == ["paragraph"]
            case "list_item":
                simple = kinds[:1] == ["paragraph"] and kinds[1:] in ([], [_LISTS[0]], [_LISTS[1]])
                return simple and all(map(self._is_native, node.children))
            case "bullet_list" | "ordered_list":
                return all(map(self._is_native, node.children))
        return node.type == "paragraph"

    def _native(self, node: Node, depth: int = 0) -> Json:
        match node.type:
            case "heading":
                return _element("extended-heading", _inline(inline_of(node)), tag=node.tag)
            case "blockquote":
                return _element("extended-quote", _inline(inline_of(node.children[0])))
            case "paragraph":
                return _element("paragraph", _inline(inline_of(node)))
        start, items = int(node.attrs.get("start", 1)), []
        for value, item in enumerate(node.children, start):
            text, *nested = item.children
            contents = [_inline(inline_of(text)), *([self._native(n, depth + 1)] for n in nested)]
            items += [_element("listitem", each, value=value, indent=depth) for each in contents]
        kind = "number" if node.tag == "ol" else "bullet"
        return _element("list", items, listType=kind, start=start, tag=node.tag)


def _inline(nodes: Iterable[Node], style: int = 0) -> list[Json]:
    pieces: list[Json] = []
    for node in nodes:
        match node.type:
            case "text" | "softbreak":
                pieces.append(_text(node.content if node.type == "text" else " ", style))
            case "hardbreak":
                pieces.append(_leaf("linebreak"))
            case "code_inline":
                pieces.append(_text(node.content, style | _FORMATS["code"]))
            case "footnote_ref":
                mark = _text(f"[{note_number(node)}]", _FORMATS["sup"])
                pieces.append(_element("link", [mark], url=f"#fn_{note_number(node)}"))
            case "link":
                link = {"url": node.attrs["href"], "title": node.attrs.get("title")}
                pieces.append(_element("link", _inline(node.children, style), **link))
            case _:
                pieces += _inline(node.children, style | _FORMATS[node.tag])
    return [piece for piece in pieces if piece.get("text") != ""]


def _leaf(kind: str, **fields: Any) -> Json:
    return {"type": kind, "version": 1} | fields


def _text(text: str, style: int) -> Json:
    return _leaf("extended-text", text=text, format=style, detail=0, mode="normal", style="")


def _element(kind: str, children: list[Json], **fields: Any) -> Json:
    return _leaf(kind, children=children, direction=None, format="", indent=0) | fields


def readable(document: str | None) -> str:
    """A block a line, without the defaults that Ghost's editor fills in when it saves."""
    blocks = json.loads(document)["root"]["children"] if document else []
    return "\n".join(line for line in map(_read, blocks) if line != "<paragraph></paragraph>")


def _read(node: Json) -> str:
    kind = node["type"].removeprefix("extended-")
    if kind == "text":
        return str(node["text"])
    if "children" not in node:
        names = _CARD_FIELDS.get(kind) or sorted(node.keys() - {"type", "version"})
        values = {name: node[name] for name in names if node.get(name)}
        if caption := values.get("caption"):
            values["caption"] = unescape(re.sub(r"</?(?:span|p)\b[^>]*>", "", caption))
        return f"<{kind}>" + " ".join(f"{name}: {value}" for name, value in values.items())
    # The editor joins neighbouring texts of one style.
    runs = groupby(node["children"], lambda child: child.get("format") or 0)
    content = "".join(_styled("".join(map(_read, run)), style) for style, run in runs)
    tag = node.get("tag", kind)
    details = "".join(f" {node[name]}" for name in ("url", "start") if node.get(name, 1) != 1)
    return f"<{tag}{details}>{content}</{tag}>"


def _styled(text: str, style: int) -> str:
    for tag, bit in _FORMATS.items():
        if style & bit:
            text = f"<{tag}>{text}</{tag}>"
    return text
