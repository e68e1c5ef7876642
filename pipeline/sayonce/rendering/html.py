"""Markdown as HTML that is safe to publish and loads nothing from elsewhere."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple
from urllib.parse import unquote

import nh3
import pygments
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from sayonce.imaging.web import WebPicture
from sayonce.text.markdown import dialect, is_figure

_SIZES = "(min-width: 42.5rem) 40rem, 100vw"  # the width of the text in pages/page.css
_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
# The dialect already escapes raw HTML. This is the second lock.
_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | {"section"},
    attributes={
        "*": {"class", "id"},
        "a": {"href", "title"},
        "div": {"tabindex"},
        "img": {"src", "alt", "title", "width", "height", "srcset", "sizes", "loading"},
        "ol": {"start"},
        "pre": {"tabindex"},
        "td": {"style"},
        "th": {"style"},
    },
    filter_style_properties={"text-align"},
    url_schemes={"http", "https", "mailto", "tel"},
    link_rel=None,
)


class Heading(NamedTuple):
    level: int
    text: str
    anchor: str


class Body(NamedTuple):
    html: Markup
    headings: tuple[Heading, ...]


def render_body(markdown: str, pictures: Mapping[str, WebPicture] | None = None) -> Body:
    """The images among `pictures` get their dimensions and a `srcset`."""
    parser = _parser()
    tokens = parser.parse(markdown)
    headings = tuple(anchor_headings(tokens))
    for token in tokens:
        if token.children:
            token.children = list(_link_to_remote_images(token.children))
            _size_images(token.children, pictures or {})
    _make_figures(tokens)
    html = parser.renderer.render(tokens, parser.options, {})
    html = html.replace("<pre>", '<pre tabindex="0">')  # so that a keyboard can scroll it
    return Body(Markup(_CLEANER.clean(html)), headings)


def _parser() -> MarkdownIt:
    # A body has no front matter: one that opens with a rule must not lose its first lines.
    parser = dialect().disable("front_matter")
    parser.options["highlight"] = _highlight
    # The tabindex lets a keyboard scroll a wide table.
    parser.add_render_rule("table_open", lambda *_: '<div class="scroll" tabindex="0"><table>')
    parser.add_render_rule("table_close", lambda *_: "</table></div>\n")
    # No heading's anchor holds a colon, so "fn:1" cannot collide with one.
    parser.add_render_rule("footnote_anchor_name", _footnote_number_as(":{}"))
    # Left alone, the plugin would label a note's second mention "[1:1]".
    parser.add_render_rule("footnote_caption", _footnote_number_as("[{}]"))
    return parser


def _footnote_number_as(pattern: str) -> Callable[..., str]:
    return lambda _renderer, tokens, index, *_: pattern.format(tokens[index].meta["id"] + 1)


def _highlight(code: str, language: str, _attributes: str) -> str:
    try:
        lexer = get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return ""  # markdown-it then escapes the code itself
    return pygments.highlight(code, lexer, HtmlFormatter(nowrap=True))


def anchor_headings(tokens: Sequence[Token]) -> Iterator[Heading]:
    taken: set[str] = set()
    for index, token in enumerate(tokens):
        if token.tag == "h1":
            token.tag = "h2"  # the title is the page's only h1
        if token.type == "heading_open":
            text = plain_text(tokens[index + 1])
            anchor = _unused(_slug(text), taken)
            taken.add(anchor)
            token.attrSet("id", anchor)
            # A heading inside a quotation or a list is no part of the article's outline.
            if text and token.level == 0:
                yield Heading(int(token.tag[1]), text, anchor)


def plain_text(token: Token) -> str:
    if token.type in ("softbreak", "hardbreak"):
        return " "
    return "".join(map(plain_text, token.children)) if token.children else token.content


def _slug(text: str) -> str:
    """Letters, digits and marks of any script. The marks are Hindi's and Thai's vowels."""
    joined = re.sub("['’]", "", text.lower())
    words = "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in joined).split()
    return "-".join(words) or "section"


def _unused(slug: str, taken: set[str]) -> str:
    candidates = (f"{slug}-{number}" if number > 1 else slug for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)


def _size_images(inline: Sequence[Token], pictures: Mapping[str, WebPicture]) -> None:
    for image in (token for token in inline if token.type == "image"):
        # markdown-it would leave code and escaped characters out of the alt text.
        image.children = [Token("text", "", 0, content=plain_text(image))]
        path = unquote(str(image.attrs["src"])).removeprefix("./")
        if picture := pictures.get(path):
            image.attrs |= {"width": picture.width, "height": picture.height, "loading": "lazy"}
            if picture.copies:
                image.attrs |= {"srcset": picture.srcset(path), "sizes": _SIZES}


def _make_figures(tokens: Sequence[Token]) -> None:
    """A paragraph that holds only an image is a figure, and the image's title its caption."""
    for opening, inline, closing in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if opening.type == "paragraph_open" and not opening.hidden and is_figure(inline):
            assert inline.children
            opening.tag = closing.tag = "figure"
            if caption := inline.children[0].attrs.pop("title", ""):
                inline.children += [
                    Token("caption_open", "figcaption", 1),
                    Token("text", "", 0, content=str(caption)),
                    Token("caption_close", "figcaption", -1),
                ]


def _link_to_remote_images(inline: Sequence[Token]) -> Iterator[Token]:
    """Loading one would tell its host who reads the page, so the reader gets a link instead."""
    in_link = False
    for token in inline:
        if token.tag == "a":
            in_link = token.type == "link_open"
        source = str(token.attrs.get("src", ""))
        if not _ELSEWHERE.match(source):
            yield token
            continue
        embedded = source.lower().startswith("data:")
        label = Token("text", "", 0, content=plain_text(token) or ("" if embedded else source))
        if in_link or embedded:
            yield label
        else:
            yield Token("link_open", "a", 1, attrs={"href": source})
            yield label
            yield Token("link_close", "a", -1)
