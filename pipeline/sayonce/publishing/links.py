"""Links words that the article already has to other posts that they are about. No word changes."""

import copy
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from sayonce.publishing.destination import Page
from sayonce.publishing.formats.tree import nodes_in
from sayonce.publishing.post import Post
from sayonce.rendering.html import plain_text
from sayonce.text.meaning import Embedder
from sayonce.text.words import stems

_WORD = re.compile(r"\w+(?:['’]\w+)?")
_JOINS = re.compile(r"[ -]")
_LONGEST_ANCHOR = 7  # words
_MOST_CANDIDATES = 300
# Cosines with the other post's title: the words must name it, and their paragraph be about it.
_ANCHOR_FIT = 0.6
_PARAGRAPH_FIT = 0.4


class _Anchor(NamedTuple):
    share: float
    """Of the title's words."""
    page: Page
    paragraph: int
    """Its place among the tokens."""
    child: int
    start: int
    end: int
    words: str


def with_links(
    post: Post, pages: Iterable[Page], most: int, embedder: Embedder, exists: Callable[[Page], bool]
) -> tuple[Post, list[str]]:
    """The post, and a line on each link. A paragraph gets one at most, and so does a page."""
    tokens = copy.deepcopy(post.body.to_tokens())
    linked = {link.attrs["href"] for link in nodes_in(post.body, "link")}
    others = [
        page
        for page in pages
        if not (page.address in linked or post.goes_by(page.slug) or page.title == post.title)
    ]
    candidates = sorted(_anchors(tokens, others), key=lambda anchor: -anchor.share)
    chosen: dict[int, _Anchor] = {}
    tried: set[str] = set()
    for anchor in _fitting(candidates[:_MOST_CANDIDATES], tokens, embedder):
        if len(chosen) == most:
            break
        if anchor.paragraph not in chosen and not tried & {anchor.page.address, anchor.words}:
            tried.add(anchor.page.address)
            if exists(anchor.page):
                tried.add(anchor.words)
                chosen[anchor.paragraph] = anchor
    for anchor in chosen.values():
        _link(tokens[anchor.paragraph], anchor)
    lines = [f"“{anchor.words}” to {anchor.page.address}" for _, anchor in sorted(chosen.items())]
    return replace(post, body=SyntaxTreeNode(tokens)), lines


def _anchors(tokens: Sequence[Token], pages: Sequence[Page]) -> Iterator[_Anchor]:
    titles = [stems(page.title) for page in pages]
    having: dict[str, set[int]] = defaultdict(set)
    for number, title in enumerate(titles):
        for stem in title:
            having[stem].add(number)
    for paragraph, child, text in _prose(tokens):
        words = [(word, stems(word[0])) for word in _WORD.finditer(text)]
        for first, (opening, said) in enumerate(words):
            matching = set().union(*(having[stem] for stem in said))
            for last in range(first + 1, min(first + _LONGEST_ANCHOR, len(words))):
                word, more = words[last]
                if not (
                    matching and _JOINS.fullmatch(text[words[last - 1][0].end() : word.start()])
                ):
                    break
                matching = matching.intersection(*(having[stem] for stem in more))
                said = said | more
                # An anchor has two content words or more, and begins and ends with one.
                for number in sorted(matching) if more and len(said) > 1 else ():
                    if (share := len(said) / len(titles[number])) >= 0.4:
                        span = opening.start(), word.end()
                        yield _Anchor(
                            share, pages[number], paragraph, child, *span, text[slice(*span)]
                        )


def _prose(tokens: Sequence[Token]) -> Iterator[tuple[int, int, str]]:
    """Not headings, tables, code, links, other people's words or footnotes."""
    quoted = 0
    for paragraph, token in enumerate(tokens):
        if token.type == "footnote_block_open":
            return
        quoted += token.nesting * (token.tag == "blockquote")
        if token.type == "inline" and tokens[paragraph - 1].tag == "p" and not quoted:
            in_link = 0
            for child, piece in enumerate(token.children or ()):
                in_link += piece.nesting * (piece.tag == "a")
                if piece.type == "text" and not in_link:
                    yield paragraph, child, piece.content


def _fitting(anchors: list[_Anchor], tokens: Sequence[Token], embedder: Embedder) -> list[_Anchor]:
    """The best first."""
    titles = embedder.embed([anchor.page.title for anchor in anchors])
    named = (titles * embedder.embed([anchor.words for anchor in anchors])).sum(axis=1)
    around = (titles * embedder.embed([plain_text(tokens[a.paragraph]) for a in anchors])).sum(
        axis=1
    )
    order = sorted(range(len(anchors)), key=lambda index: -round(named[index] + around[index], 3))
    return [anchors[i] for i in order if named[i] >= _ANCHOR_FIT and around[i] >= _PARAGRAPH_FIT]


def _link(inline: Token, anchor: _Anchor) -> None:
    assert inline.children
    text = inline.children[anchor.child].content
    inline.children[anchor.child : anchor.child + 1] = [
        Token("text", "", 0, content=text[: anchor.start]),
        Token("link_open", "a", 1, attrs={"href": anchor.page.address}),
        Token("text", "", 0, content=anchor.words),
        Token("link_close", "a", -1),
        Token("text", "", 0, content=text[anchor.end :]),
    ]
