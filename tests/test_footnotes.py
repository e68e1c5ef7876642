"""Footnotes as text, and what code can check of a claim."""

import pytest

from sayonce.domain.evidence import Passage
from sayonce.rendering.html import render_body
from sayonce.text.document import Document
from sayonce.text.footnotes import reference, with_footnotes, without_footnotes, without_orphans
from sayonce.text.inert import inert
from sayonce.text.specifics import Specifics


def cite(markdown, **passage):
    cited = {"Bees fly.": [Passage(text="Bees fly.", **passage)]}
    return with_footnotes(Document.parse(markdown), cited)


@pytest.mark.parametrize(
    ("sentence", "passage", "lacking"),
    [
        ("It holds 1,200 bees.", "1200 bees", ""),
        ("It holds twelve frames.", "12 frames", ""),
        ("It came out on July 22, 2010.", "released 2010-07-22", ""),
        ("It is run by Debian.", "Debian’s own", ""),
        ("Bees fly, and I watch. Note: They sting.", "nothing", ""),
        ("She said “it can’t be done”.", "It can't be done, she said.", ""),
        ("It holds 1.5 litres.", "15 litres", "the figure “1.5”"),
        ("It holds 12 frames.", "120 frames", "the figure “12”"),
        ("It has 3 million users.", "3 billion users", "the figure “million”"),
        ("It came out in June.", "released 2010-07-22", "the name “June”"),
        ("MySQL has it.", "SQLite has it.", "the name “MySQL”"),
        ('It is "the best in town".', "the best hive in town", "the quotation “the best in town”"),
    ],
)
def test_figures_names_and_quotations_are_found_however_they_are_spelt(sentence, passage, lacking):
    assert Specifics.of(sentence, english=True).beyond(passage).first == lacking


@pytest.mark.parametrize(
    "place",
    [
        "path: /home/me/My Notes/hives.csv",
        r"path: C:\Users\me\hives.csv",
        "path: ~/me/hives.csv",
        "path: file:///home/me/hives.csv",
    ],
)
def test_a_footnote_reveals_no_folder(place):
    assert reference(Passage(title="read", place=place, text="")) == "*read*, path: hives.csv."


@pytest.mark.parametrize("url", ["", "https://example.org/a_(b) c", "javascript:alert(1)"])
def test_a_hostile_title_stays_text(url):
    title = "AT&T:<script>x</script> [a](javascript:b) *c* [^2]"
    markdown = cite("Bees fly.\n", title=title, url=url)
    html = render_body(inert(markdown)).html
    assert "AT&amp;T:&lt;script&gt;x&lt;/script&gt; [a](javascript:b) *c* [^2]" in html
    assert html.count('class="footnote-ref"') == 1
    assert ('href="https://example.org/a_%28b%29%20c"' in html) is url.startswith("https")
    assert 'href="javascript' not in html


def test_code_and_a_persons_footnotes_are_left_alone():
    text = "Match `[^1]` or [^a-z] here.[^1] Bees fly.\n\n```\n[^2]\n```\n\n[^1]: Mine.\n"
    cited = cite(text, title="Flight")
    assert cited == text.replace("fly.", "fly.[^2]") + "[^2]: *Flight*.\n"
    assert without_footnotes(cited, but=["1"]) == text
    assert without_orphans(cited.replace("fly.[^2]", "fly."), ["2"]) == text
