"""WordPress's own blocks, each in the exact shape that its editor accepts."""

import json
import re
from collections.abc import Mapping
from html.parser import HTMLParser
from typing import NamedTuple

from sayonce.publishing.formats.html import Html
from sayonce.publishing.formats.tree import (
    Figure,
    Node,
    alignment_of,
    blocks_of,
    code_in,
    figure_in,
    inline_of,
    note_number,
)

# What WordPress would take for a shortcode, turn into a dash, or embed.
_ACTIVE = re.compile(r"[\[\]]|-(?=-)|(?<=-)-|(?<=:)/(?=/)")


class Medium(NamedTuple):
    id: int
    address: str
    alt: str


class Blocks(Html):
    def __init__(self, media: Mapping[str, Medium]) -> None:
        super().__init__({name: medium.address for name, medium in media.items()})
        self._media = media

    def text(self, text: str) -> str:
        # With three digits: WordPress turns &#91; back into a bracket between two passes.
        return _ACTIVE.sub(lambda mark: f"&#{ord(mark[0]):03};", super().text(text))

    def attribute(self, text: str) -> str:
        escaped = super().text(text).replace('"', "&quot;")
        return escaped.replace("[", "&#091;").replace("]", "&#093;")

    def blocks(self, parent: Node) -> str:
        return "\n\n".join(map(self.block, blocks_of(parent)))

    def block(self, node: Node) -> str:
        if figure := figure_in(node):
            return self.figure(figure)
        match node.type:
            case "paragraph":
                return wrap("paragraph", self.element("p", self.inline(inline_of(node))))
            case "heading":
                level = int(node.tag[1])
                return wrap("heading", super().block(node), level=level if level != 2 else None)
            case "fence" | "code_block":
                code, language = code_in(node)
                name = f"language-{language}" if language else None
                classes = {"class": f"wp-block-code {name or ''}".strip()}
                html = self.element("pre", self.element("code", self.text(code)), classes)
                return wrap("code", html, className=name)
            case "bullet_list" | "ordered_list":
                html = self.element(node.tag, self.blocks(node), node.attrs)
                return wrap("list", html, ordered=node.tag == "ol" or None, **node.attrs)
            case "list_item" | "footnote":
                return self._item(node)
            case "blockquote":
                classes = {"class": "wp-block-quote"}
                return wrap("quote", self.element("blockquote", self.blocks(node), classes))
            case "table":
                table = self.element("table", self._rows(node))
                html = self.element("figure", table, {"class": "wp-block-table"})
                return wrap("table", html, hasFixedLayout=False)
            case "footnote_block":
                html = self.element("ol", self.blocks(node), {"class": "footnotes"})
                return f"{_RULE}\n\n{wrap('list', html, ordered=True, className='footnotes')}"
        return _RULE

    def figure(self, figure: Figure) -> str:
        medium = self._media.get(figure.source)
        shown = {"src": self.address(figure.source), "alt": figure.alt}
        html = self.element("img", None, shown | {"class": medium and f"wp-image-{medium.id}"})
        if figure.caption:
            classes = {"class": "wp-element-caption"}
            html += self.element("figcaption", self.text(figure.caption), classes)
        html = self.element("figure", html, {"class": "wp-block-image size-full"})
        return wrap("image", html, id=medium and medium.id, sizeSlug="full")

    def aligned(self, cell: Node) -> Mapping[str, object]:
        side = alignment_of(cell)
        return {"class": f"has-text-align-{side}", "data-align": side} if side else {}

    def _rows(self, parent: Node) -> str:
        return "".join(
            Html.block(self, node)
            if node.type in ("th", "td")
            else self.element(node.tag, self._rows(node))
            for node in parent.children
        )

    def _item(self, item: Node) -> str:
        """Its first paragraph is its own text, and the rest are blocks inside it."""
        inner, text = blocks_of(item), ""
        if inner and inner[0].type == "paragraph" and not figure_in(inner[0]):
            text = self.inline(inline_of(inner.pop(0)))
        if item.type == "footnote":  # an item itself takes no id
            number = note_number(item)
            back = self.element("a", "\u21a9\ufe0e", {"href": f"#fnref_{number}"})
            text = f"{self.element('span', text, {'id': f'fn_{number}'})} {back}"
        return wrap("list-item", self.element("li", text + "\n\n".join(map(self.block, inner))))


def wrap(name: str, html: str, **attributes: object) -> str:
    given = {key: value for key, value in attributes.items() if value is not None}
    settings = json.dumps(given, separators=(",", ":")).replace("--", r"\u002d\u002d")
    return f"<!-- wp:{name} {f'{settings} ' if given else ''}-->\n{html}\n<!-- /wp:{name} -->"


_RULE = wrap("separator", '<hr class="wp-block-separator has-alpha-channel-opacity" />')


def readable(content: str) -> str:
    """A block a line, and the same however WordPress or its editor chose to spell the markup."""
    reader = _Reader()
    reader.feed(content)
    reader.close()
    return "\n".join(filter(None, (line.strip("\n") for line in reader.lines)))


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines = [""]

    def handle_comment(self, data: str) -> None:
        name, _, settings = data.strip().partition(" ")
        if not name.startswith(("wp:", "/wp:")):
            self.lines[-1] += f"<!--{data}-->"
        # A block that is only its comment, such as a pattern, has nothing else to show for it.
        self.lines.append(f"<!--{data}-->" if settings.endswith("/") else "")

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        pairs = ""
        for name, value in sorted(attrs, key=lambda pair: pair[0]):
            if name == "class":  # each release of the editor adds some of these
                value = " ".join(c for c in (value or "").split() if not c.startswith("wp-block-"))
            if value or name != "class":
                pairs += f' {name}="{value or ""}"'
        self.lines[-1] += "\n" * (tag == "tr") + f"<{tag}{pairs}>"

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        self.lines[-1] += f"</{tag}>"

    def handle_data(self, data: str) -> None:
        self.lines[-1] += data.replace("&", "&amp;").replace("<", "&lt;")
