"""Makes a model's Markdown safe for other people's renderers, which often pass HTML through."""

import re

from sayonce.text.document import Document
from sayonce.text.sentences import CODE

_ACTIVE = re.compile(
    rf"{CODE}|\\.|(?P<tag><(?=[A-Za-z/!?])(?!https?://[^\s<>]*>))"
    r"|\](?P<link>[(:])(?!\s*<?(?:https?:|mailto:|[#/.]|[\w -]+[./)]))",
    re.DOTALL,
)


def inert(markdown: str) -> str:
    """The same text, with tags and links of unknown schemes escaped. Code stays as it is."""

    def escape(match: re.Match[str]) -> str:
        if match["tag"]:
            return "&lt;"
        is_footnote = re.search(r"\[\^[^\]\s]+$", match.string[: match.start()][-40:])
        return f"\\]{match['link']}" if match["link"] and not is_footnote else match[0]

    # Escaping can turn an HTML block into several others, so go on until nothing changes.
    while True:
        escaped = "".join(
            block.source if block.kind == "code" else _ACTIVE.sub(escape, block.source)
            for block in Document.parse(markdown).blocks
        )
        if escaped == markdown:
            return markdown
        markdown = escaped
