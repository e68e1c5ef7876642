"""Text from a model or a brief stays text in every saved file."""

import re
from html.parser import HTMLParser

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sayonce.text.inert import inert

HOSTILE = {
    "script": "</script><script>alert(1)</script>",
    "handler": '"><img src=x onerror=alert(1)>',
    "link": "[click](javascript:alert(1))",
    "jinja": "{{ 111 * 111111 }} {% print 111 * 111111 %}",
}


class Scripts(HTMLParser):
    """Everything in a page that a browser would run."""

    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        if tag == "script" and attrs != [("type", "application/ld+json")]:
            self.found.append(tag)
        for name, value in attrs:
            if name.startswith("on") or (name == "href" and re.match("javascript:", value or "")):
                self.found.append((name, value))


def carelessly_rendered(markdown):
    renderer = MarkdownIt("commonmark", {"html": True}).enable("table")
    renderer.validateLink = lambda url: True
    return renderer.render(markdown)


@pytest.mark.parametrize("name", HOSTILE)
@pytest.mark.parametrize("edit_rounds", ["0", "2"])
def test_hostile_text_stays_text(write, server, monkeypatch, name, edit_rounds):
    text = HOSTILE[name]
    monkeypatch.setenv("SAYONCE_EDIT_ROUNDS", edit_rounds)
    server.on(
        "*", lambda asked: re.sub(r"(?m)(?<=[a-z]{4}) (?=.{1,20}$)", f" {text} ", asked.reply())
    )
    outcome = write("--keywords", text, "--notes", text, topic=f"Bees {text}")

    pages = [(outcome.folder / page).read_text("utf-8") for page in ("index.html", "report.html")]
    for page in [*pages, carelessly_rendered(outcome.markdown)]:
        assert Scripts(page).found == []
        assert str(111 * 111111) not in page
    assert re.search(r"alert|111 \* 111111", pages[0])
    assert yaml.safe_load(outcome.markdown.split("---\n")[1])["keywords"] == [text]
    assert text in server.requests[0].text


PIECES = [
    *HOSTILE.values(),
    *("`", "```", "\\", "\n", "\n\n", "    ", "> ", "- ", " | ", "\n-|-\n", "a", "[a]", "[^a]"),
    *(": javascript:alert(1)", "(javascript:alert(1))", "<javascript:alert(1)>", "---\n", "<div>"),
]


@settings(deadline=None, derandomize=True, database=None, max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
@example("a | b\n-|-\n` | <script>alert(1)</script>`")
@example('[a](/b "`") <script>alert(1)</script>`')
@example("[^a](javascript:alert(1))")
@example("[^a]\n\n[^a]: javascript:alert(1)")
@example("[a](java&#115;cript:alert(1))")
def test_no_markdown_stays_active(markdown):
    assert Scripts(carelessly_rendered(inert(markdown))).found == []


@pytest.mark.parametrize(
    "markdown",
    [
        "Use `<script>` when 1 < 2.\n",
        "```html\n<script>alert(1)</script>\n```\n",
        "See [this](https://example.com), [that](notes.md) and <https://example.com>.\n",
        "Bees dance.[^1]\n\n[^1]: Source: von Frisch.\n",
        "Bees dance.[^1]\n\n[^1]: https://example.com\n",
    ],
)
def test_harmless_markdown_is_left_alone(markdown):
    assert inert(markdown) == markdown
