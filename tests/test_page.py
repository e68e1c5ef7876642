import datetime
import json
import re
from html.parser import HTMLParser

import pytest

from sayonce.domain.article import Article, Picture
from sayonce.rendering.page import render_page
from sayonce.templating import Templates

ARTICLE = Article(
    title="Composting indoors",
    description="A bin, some worms and no smell.",
    slug="composting-indoors",
    date=datetime.date(2026, 3, 9),
    keywords=("compost",),
    cover=Picture(file="cover.png", alt="A mosaic", width=1200, height=630),
    body="Start small.\n\n## The bin\n\nAny box.\n\n### Lids\n\n## The worms\n\nRed ones.",
)
UNSAFE = [
    "<script>alert(1)</script>",
    "</script></title><img src=x onerror=alert(1)>",
    '" onmouseover="alert(1)',
    "[link](javascript:alert(1)) <javascript:alert(1)> [link](JaVa&#83;cript:alert(1))",
    "![x](javascript:alert(1)) [link](data:text/html,x)",
    '```"><script>alert(1)</script>\n<script>alert(1)</script>\n```',
    "```html\n<script>alert(1)</script>\n```",
    "## <b onclick=alert(1)>One</b>\n\n## Two",
]


class Page(HTMLParser):
    def __init__(self, **changes):
        super().__init__()
        self.html = render_page(ARTICLE.but(**changes), Templates())
        self.elements, self.texts = [], []
        self.feed(self.html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, text):
        if text.strip() and self.lasttag not in ("style", "script", "title"):
            self.texts.append(text.strip())

    def values(self, attribute, tag=None):
        return [a[attribute] for t, a in self.elements if attribute in a and tag in (None, t)]

    @property
    def linked_data(self):
        return json.loads(re.search(r"ld\+json\">(.*?)</script>", self.html)[1])


def test_the_page_describes_itself_to_search_and_social_sites():
    page = Page()
    graph = {a["property"]: a["content"] for _, a in page.elements if "property" in a}
    assert graph["og:title"] == page.linked_data["headline"] == ARTICLE.title
    assert graph["og:image"] == page.linked_data["image"] == "cover.png"
    assert page.linked_data["datePublished"] == "2026-03-09"


def test_the_page_loads_nothing_but_its_cover():
    page = Page()
    assert page.values("src") == ["cover.png"]
    assert not page.values("href", "link")
    assert not re.search(r"url\(|@import", page.html)


def test_a_page_needs_no_cover():
    page = Page(cover=None)
    assert not page.values("src")
    assert "image" not in page.linked_data


def test_the_page_adds_no_words_but_the_date_in_its_own_language():
    page = Page(language="de", title="Titel", description="Kurz.", body="## Eins\n\n## Zwei")
    assert page.texts == ["9. März 2026", "Titel", "Kurz.", "Eins", "Zwei", "Eins", "Zwei"]


@pytest.mark.parametrize(
    ("language", "direction"), [("pt-BR", "ltr"), ("ar", "rtl"), ("tlh", "auto")]
)
def test_language_and_direction(language, direction):
    assert Page(language=language).elements[0] == ("html", {"lang": language, "dir": direction})


def test_contents_list_the_sections_alone():
    assert Page().values("href") == ["#the-bin", "#the-worms"]


def test_anchors_are_unique_in_any_script():
    headings = ["Tips", "Tips", "Tips 2", "खाद बनाएं", "堆肥とは？", "???", "!!!", "What's `new`"]
    anchors = [
        "tips",
        "tips-2",
        "tips-2-2",
        "खाद-बनाएं",
        "堆肥とは",
        "section",
        "section-2",
        "whats-new",
    ]
    page = Page(body="\n\n".join(f"## {heading}" for heading in headings))
    assert page.values("id") == anchors
    assert page.values("href") == [f"#{anchor}" for anchor in anchors]


def test_the_title_is_the_only_first_level_heading():
    assert Page(body="# Stray").html.count("<h1") == 1


def test_a_body_may_open_with_a_rule():
    assert "Kept." in Page(body="---\n\nKept.\n\n---\n").texts


def test_footnotes_link_both_ways_whatever_the_headings_are_called():
    page = Page(body="## fn1\n\nA claim.[^a] Again.[^a]\n\n[^a]: The source.")
    ids = page.values("id")
    assert len(ids) == len(set(ids))
    assert page.texts.count("[1]") == 2
    assert len(page.values("href")) == 4
    assert all(href.removeprefix("#") in ids for href in page.values("href"))


def test_code_is_highlighted_where_its_language_is_known():
    assert '<span class="k">def</span>' in Page(body="```python\ndef f(): ...\n```").html
    assert "a < b" in Page(body="```nonesuch\na < b\n```").texts


def test_tables_scroll_and_keep_their_alignment():
    page = Page(body="| Bin | Price |\n|---|--:|\n| Box | 5 |")
    assert re.search(r'class="scroll"[^>]*><table>', page.html)
    assert page.values("style", "td") == ["text-align:right"]


@pytest.mark.parametrize("text", UNSAFE)
def test_text_stays_text(text):
    cover = ARTICLE.cover.but(alt=text)
    page = Page(title=text, description=text, keywords=(text,), cover=cover, body=text)
    assert [a for tag, a in page.elements if tag == "script"] == [{"type": "application/ld+json"}]
    assert not [name for _, a in page.elements for name in a if name.startswith("on")]
    assert page.values("src") == ["cover.png"]
    assert all(href.startswith("#") for href in page.values("href"))
    assert page.linked_data["headline"] == text


def test_nothing_is_run_as_a_template():
    text = "{{ 6 * 7 }} {% include 'x' %}"
    assert Page(title=text, body=text).texts.count(text) == 2


@pytest.mark.parametrize(
    "source", ["https://example.com/a.png", "//example.com/a.png", "HTTP:a.png"]
)
def test_a_remote_image_becomes_a_link(source):
    page = Page(cover=None, body=f"![A *worm* bin]({source}) ![Ours](figure.png)")
    assert page.values("src") == ["figure.png"]
    assert page.values("href") == [source]
    assert "A worm bin" in page.texts


def test_a_remote_image_inside_a_link_leaves_that_link_alone():
    page = Page(cover=None, body="[![Badge](https://example.com/b.svg)](https://example.com/)")
    assert (page.values("src"), page.values("href")) == ([], ["https://example.com/"])
