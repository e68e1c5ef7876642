"""Markdown that means the same to CommonMark and to kramdown, which has more syntax of its own."""

import re
from collections.abc import Iterable, Mapping

from sayonce.publishing.formats.tree import (
    Figure,
    Node,
    alignment_of,
    blocks_of,
    code_in,
    figure_in,
    inline_of,
    linked_anchors,
    note_number,
    picture_in,
)

_ACTIVE = re.compile(r"[\\`*\[\]{}|~]|(?<![^\W_])_|_(?![^\W_])|-(?=-)|(?<=-)-|\$(?=\$)|>(?=>)")
_ENTITY_OR_TAG = re.compile(r"&(?=#?\w+;)|<")
_OPENS_A_BLOCK = re.compile(r"^(\d*)((?<=\d)[.)]|(?<!\d)[#>+=:-])", re.MULTILINE)
_RULERS = {"": "---", "left": ":--", "center": ":-:", "right": "--:"}


class Markdown:
    def __init__(self, body: Node, addresses: Mapping[str, str] = {}) -> None:
        """`addresses` says where an image is, if not beside the text."""
        self._body = body
        self._addresses = addresses
        self._linked = linked_anchors(body)

    def document(self) -> str:
        return self.blocks(self._body) + "\n"

    def text(self, text: str) -> str:
        escaped = _ACTIVE.sub(r"\\\g<0>", text).replace("\n", " ")
        return _ENTITY_OR_TAG.sub(lambda mark: "&lt;" if mark[0] == "<" else "&amp;", escaped)

    def verbatim(self, code: str) -> str:
        """Markdown has no escapes in code, but a template language that runs first may."""
        return code

    def address(self, address: str) -> str:
        if address in self._addresses:
            return self._addresses[address]
        if address.startswith("{"):  # one of our tags: the parser writes a text's own as %7B
            return address
        return re.sub(r"[()|]", lambda mark: f"%{ord(mark[0]):X}", address).replace("&#", "%26#")

    def figure(self, figure: Figure) -> str:
        return self._image(figure)

    def heading_id(self, anchor: str) -> str:
        return ""

    def list_start(self, start: int) -> str:
        return ""

    def blocks(self, parent: Node, between: str = "\n\n") -> str:
        return between.join(map(self._block, blocks_of(parent)))

    def _block(self, node: Node) -> str:
        if figure := figure_in(node):
            return self.figure(figure)
        match node.type:
            case "paragraph":
                return _OPENS_A_BLOCK.sub(r"\1\\\2", self._inline(inline_of(node)))
            case "heading":
                text = re.sub(r"#$", r"\\#", self._inline(inline_of(node)).replace("  \n", " "))
                if (anchor := str(node.attrs["id"])) in self._linked:
                    text += self.heading_id(anchor)
                return f"{'#' * int(node.tag[1])} {text}"
            case "fence" | "code_block":
                code, language = code_in(node)
                fence = _backticks(code, at_least=3)
                return f"{fence}{language}\n{self.verbatim(code)}\n{fence}"
            case "blockquote":
                return _indented(self.blocks(node), "> ", "> ")
            case "bullet_list" | "ordered_list":
                return self._list(node)
            case "table":
                return self._table(node)
            case "footnote_block":
                return self.blocks(node)
            case "footnote":
                return _indented(self.blocks(node), f"[^{note_number(node)}]: ", "    ")
        return "* * *"

    def _list(self, node: Node) -> str:
        start = int(node.attrs.get("start", 1))
        # To kramdown, only a list may follow an item's text without a blank line.
        is_tight = all(
            block.type.endswith("_list") or (block.type == "paragraph" and block.hidden)
            for item in node.children
            for block in item.children
        )
        between, items = "\n" if is_tight else "\n\n", []
        for number, item in enumerate(node.children, start):
            mark = f"{number if node.tag == 'ol' else ''}{node.markup} "
            items.append(_indented(self.blocks(item, between), mark, " " * len(mark)))
        return between.join(items) + (self.list_start(start) if start != 1 else "")

    def _table(self, table: Node) -> str:
        rows = [row.children for part in table.children for row in part.children]
        lines = [[self._inline(inline_of(cell), in_table=True) for cell in row] for row in rows]
        lines.insert(1, [_RULERS[alignment_of(cell)] for cell in rows[0]])
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)

    def code_in_table(self, code: str) -> str:
        return code.replace("|", r"\|")

    def _inline(self, nodes: Iterable[Node], in_table: bool = False) -> str:
        line = ""
        for node in nodes:
            piece = self._piece(node, in_table)
            # Side by side, these would make an image, a link or a footnote's definition.
            if line.endswith("!") and piece.startswith("["):
                line = line[:-1] + r"\!"
            elif line.endswith("]") and piece.startswith(("(", ":")):
                line += "\\"
            line += piece
        return line

    def _piece(self, node: Node, in_table: bool) -> str:
        match node.type:
            case "text":
                return self.text(node.content)
            case "softbreak":
                return " "
            case "hardbreak":
                return "  \n"
            case "code_inline":
                code = node.content
                ticks = _backticks(
                    code, at_least=1 + code.startswith(" ")
                )  # one is text to kramdown
                pad = " " * ("`" in code or (code[0] == code[-1] == " " and not code.isspace()))
                code = self.verbatim(self.code_in_table(code) if in_table else code)
                return f"{ticks}{pad}{code}{pad}{ticks}"
            case "image":
                return self._image(picture_in(node))
            case "footnote_ref":
                return f"[^{note_number(node)}]"
        inner = self._inline(node.children, in_table)
        if node.type == "link":
            target = self._target(str(node.attrs["href"]), str(node.attrs.get("title", "")))
            return f"[{inner}]({target})"
        return f"{node.markup}{inner}{node.markup}"

    def _image(self, figure: Figure) -> str:
        return f"![{self.text(figure.alt)}]({self._target(figure.source, figure.caption)})"

    def _target(self, address: str, title: str) -> str:
        # kramdown takes no backslash in a title, but both take entities.
        title = re.sub(r'["&<>\\{|\n]', lambda mark: f"&#{ord(mark[0])};", title)
        return self.address(address) + (title and f' "{title}"')


def _backticks(code: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", code))])


def _indented(text: str, first: str, later: str) -> str:
    head, *rest = text.split("\n")
    return "\n".join([first + head, *(later + line if line else later.rstrip() for line in rest)])
