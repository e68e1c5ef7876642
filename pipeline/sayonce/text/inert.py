"""Makes a model's Markdown safe for other people's renderers, which often pass HTML through."""

import re

from sayonce.text.document import Block, Document
from sayonce.text.markdown import dialect
from sayonce.text.sentences import CODE

_ACTIVE = (
    r"(?P<tag>\\?<(?=[A-Za-z/!?])(?!https?://[^\s<>]*>))|\\."
    r"|\[\^[^\[\]\s\\<`]+\]:(?= [*\[]|(?![\s>]*\S*[:&]\S))"  # a footnote that is no link
    r"|(?P<link>\][(:])(?!\s*<?(?:https?:|mailto:|[#/.]|[\w -]+[./)]))"
)
_ANYWHERE = re.compile(_ACTIVE, re.DOTALL)
_OUTSIDE_CODE = re.compile(rf"{CODE}|{_ACTIVE}", re.DOTALL)
_SCRIPT_ADDRESS = re.compile(r"(?:javascript|vbscript|data):", re.IGNORECASE)


def inert(markdown: str) -> str:
    """The same text, with tags and links of unknown schemes escaped. Code stays as it is."""
    # Escaping can turn an HTML block into several others, so go on until nothing changes.
    while (escaped := "".join(map(_escaped, Document.parse(markdown).blocks))) != markdown:
        markdown = escaped
    return markdown


def _escaped(block: Block) -> str:
    if block.kind == "code":
        return block.source
    text = _OUTSIDE_CODE.sub(_escape, block.source)
    # Backticks in two table cells, say, look like one piece of code but protect nothing.
    return _ANYWHERE.sub(_escape, text) if _is_active(text) else text


def _escape(match: re.Match[str]) -> str:
    if match["tag"]:
        return "&lt;"
    return f"\\{match[0]}" if match["link"] else match[0]


def _is_active(markdown: str) -> bool:
    trusting = dialect(html=True, move_footnotes=False)
    trusting.validateLink = lambda url: True  # type: ignore[method-assign]
    return any(
        token.type.startswith("html") or _SCRIPT_ADDRESS.match(str(token.attrs.get("href", "")))
        for block in trusting.parse(markdown)
        for token in (block, *(block.children or ()))
    )
