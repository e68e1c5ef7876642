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
        ("It has 3 million users.", "3 billion users", "the figure “3 million”"),
        ("It weighs 3,125 kg.", "3.125 kg", "the figure “3,125”"),
        ("It is 40 degrees.", "at -40 degrees", "the figure “40”"),
        ("It takes 16 days, in 3.7.0.", "10-16 days since 3.7.0", ""),
        ("It is 2.5, 25, two hundred or $5 million.", "2.50, twenty-five, 200, $5,000,000", ""),
        ("It has a million users.", "1,000,000 users", ""),
        ("It came out in June.", "released 2010-07-22", "the name “June”"),
        ("MySQL has it.", "SQLite has it.", "the name “MySQL”"),
        ('It is "the best in town".', "the best hive in town", "the quotation “the best in town”"),
    ],
)
def test_figures_names_and_quotations_are_found_however_they_are_spelt(sentence, passage, lacking):
    assert Specifics.of(sentence, english=True).beyond(passage).first == lacking


def test_a_figure_in_another_language_may_be_read_either_way():
    assert (
        not Specifics.of("1.200 Bienen, 2,5 kg", english=False).beyond("1,200 bees, 2.5 kg").first
    )


@pytest.mark.parametrize("place", ["The /etc/hives/main/ folder", "Why bees?"])
def test_a_heading_is_cited_as_it_stands(place):
    assert (
        reference(Passage(title="Guide", place=place, text="")).rstrip(".") == f"*Guide*, {place}"
    )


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
