"""The one Markdown dialect that sayonce reads and renders."""

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin


def dialect(*, html: bool = False, move_footnotes: bool = True) -> MarkdownIt:
    """CommonMark with tables, strikethrough, footnotes and front matter."""
    return (
        MarkdownIt("commonmark", {"html": html})
        .enable(["table", "strikethrough"])
        .use(footnote_plugin, inline=False, move_to_end=move_footnotes)
        .use(front_matter_plugin)
    )


def is_figure(inline: Token) -> bool:
    """Whether a paragraph's content is one image and nothing else."""
    return [child.type for child in inline.children or ()] == ["image"]
