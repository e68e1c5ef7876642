"""Plain HTML, with no class or style that a theme would have to know."""

from collections.abc import Iterable, Mapping
from html import escape

from sayonce.publishing.formats.tree import (
    Figure,
    Node,
    alignment_of,
    blocks_of,
    code_in,
    figure_in,
    inline_of,
    note_number,
    picture_in,
)


class Html:
    def __init__(self, addresses: Mapping[str, str]) -> None:
        """`addresses` says where each of the post's images is."""
        self._addresses = addresses

    def text(self, text: str) -> str:
        return escape(text, quote=False)

    def attribute(self, text: str) -> str:
        return self.text(text).replace('"', "&quot;")

    def element(self, tag: str, content: str | None, attributes: Mapping[str, object] = {}) -> str:
        """A void element has None for its content. An attribute that is None is left out."""
        pairs = "".join(
            f' {name}="{self.attribute(str(value))}"'
            for name, value in attributes.items()
            if value is not None
        )
        return f"<{tag}{pairs} />" if content is None else f"<{tag}{pairs}>{content}</{tag}>"

    def address(self, source: str) -> str:
        return self._addresses.get(source, source)

    def inline(self, nodes: Iterable[Node]) -> str:
        return "".join(map(self._inline, nodes))

    def _inline(self, node: Node) -> str:
        match node.type:
            case "text":
                return self.text(node.content)
            case "softbreak":
                return " "
            case "hardbreak":
                return "<br>"
            case "code_inline":
                return self.element("code", self.text(node.content))
            case "image":
                source, alt, title = picture_in(node)
                shown = {"src": self.address(source), "alt": alt, "title": title or None}
                return self.element("img", None, shown)
            case "footnote_ref":
                return self.note_mark(note_number(node), is_first=not node.meta["subId"])
        return self.element(node.tag, self.inline(node.children), node.attrs)

    def note_mark(self, number: int, is_first: bool) -> str:
        # No heading's anchor holds an underscore, so these cannot collide with one.
        link = {"href": f"#fn_{number}", "id": f"fnref_{number}" if is_first else None}
        return self.element("sup", self.element("a", self.text(f"[{number}]"), link))

    def blocks(self, parent: Node) -> str:
        return "".join(map(self.block, blocks_of(parent)))

    def block(self, node: Node) -> str:
        if figure := figure_in(node):
            return self.figure(figure)
        match node.type:
            case "paragraph" if node.hidden:
                return self.inline(inline_of(node))
            case "paragraph" | "heading":
                return self.element(node.tag, self.inline(inline_of(node)), node.attrs)
            case "th" | "td":
                return self.element(node.tag, self.inline(inline_of(node)), self.aligned(node))
            case "fence" | "code_block":
                code, language = code_in(node)
                named = {"class": f"language-{language}" if language else None}
                return self.element("pre", self.element("code", self.text(code), named))
            case "hr":
                return "<hr>"
            case "footnote_block":
                return self.element("ol", self.blocks(node), {"class": "footnotes"})
            case "footnote":
                return self.element("li", self.blocks(node), {"id": f"fn_{note_number(node)}"})
        return self.element(node.tag, self.blocks(node), node.attrs)

    def aligned(self, cell: Node) -> Mapping[str, object]:
        return {"style": f"text-align:{side}"} if (side := alignment_of(cell)) else {}

    def figure(self, figure: Figure) -> str:
        image = self.element("img", None, {"src": self.address(figure.source), "alt": figure.alt})
        caption = figure.caption and self.element("figcaption", self.text(figure.caption))
        return self.element("figure", image + caption)
