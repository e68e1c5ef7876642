"""Parses a post without its HTML comments, which are notes that no reader was meant to see."""

from bisect import bisect_left

from markdown_it.rules_block import StateBlock, html_block
from markdown_it.rules_inline import StateInline, html_inline
from markdown_it.token import Token

from sayonce.text.markdown import dialect


def parse_without_comments(markdown: str) -> list[Token]:
    """All other HTML is text."""
    parser = dialect(html=True).disable("front_matter")
    parser.block.ruler.at("html_block", _whole_lines, {"alt": ["paragraph", "blockquote"]})
    parser.inline.ruler.at("html_inline", _in_a_line)
    tokens = [token for token in parser.parse(markdown) if token.type != "html_block"]
    for token in tokens:
        if token.children:
            token.children = [child for child in token.children if child.type != "html_inline"]
    return tokens


def _whole_lines(state: StateBlock, line: int, last_line: int, silent: bool) -> bool:
    start = state.bMarks[line] + state.tShift[line]
    if not state.src.startswith("<!--", start) or (end := state.src.find("-->", start)) < 0:
        return False
    end += len("-->")
    closing = bisect_left(state.eMarks, end, line)
    if not state.src[end : state.eMarks[closing]].strip():
        return html_block(state, line, last_line, silent)
    if not line < closing < last_line:
        return False
    if not silent:  # the text that follows it on its last line begins a block
        state.bMarks[closing], state.tShift[closing] = state.skipSpaces(end), 0
        state.sCount[closing], state.line = state.blkIndent, closing
    return True


def _in_a_line(state: StateInline, silent: bool) -> bool:
    return state.src.startswith("<!--", state.pos) and html_inline(state, silent)
