"""Hypothesis strategies for Markdown as people and models write it, with what it holds known."""

from dataclasses import dataclass

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.explicit, Phase.generate],  # shrinking a failure would take minutes
        suppress_health_check=list(HealthCheck),
    )


def one(*choices):
    return st.sampled_from(choices)


SENTENCES = one(
    "Bees need water.",
    "Bees need water.",
    "Dr. Hale keeps 2.5 hives, e.g. on a roof.",
    "Is **this** worth *it*?",
    "Run `hive --open. Now` first.",
    "See [the U.S. guide](https://example.com/a_(b).html).",
    "Honey keeps for years.[^1]",
    "“Leave them be,” she said.",
    "Größe zählt\u00a0nicht für 🐝.",
    "A costs $5 | B costs <3 & more.",
    "Frames\tgo in last.",
    "1984 was a poor year.",
    "#1 is the queen.",
    "Yes.",
)
HEADINGS = one("Water", "1. Wax & *comb*", "What about C#", "Yes.", "2024", "蜂蜜")
OPAQUE = one(
    ("code", "```sh\n# no heading\n\n- no item.\n```"),
    ("code", "~~~~\n```\nStill code.\n~~~~"),
    ("figure", '![A hive.](images/figure-1.webp "Its. Caption")'),
    ("other", "| a | b |\n|---|---|\n| One. | Two. |"),
    ("other", "> Quoted. Twice.\n>\n> ## Inside"),
    ("other", "<details>\n<summary>Open. It</summary>\n</details>"),
    ("other", "<!-- A note.\n\n## Hidden -->"),
    ("other", "[^1]: A source. Page 3.\n    More of it."),
)


@dataclass(frozen=True)
class Planted:
    source: str
    blocks: list
    """The kind and the text of each, in order."""


@st.composite
def _prose(draw, indent=""):
    first, *others = draw(st.lists(SENTENCES, min_size=1, max_size=4))
    gaps = one(" ", " ", "  ", f"\n{indent}", f"  \n{indent}")
    return first + "".join(draw(gaps) + sentence for sentence in others)


@st.composite
def _paragraph(draw):
    text = draw(_prose())
    return Planted(text + draw(one("", "", " ")), [("paragraph", text)])


@st.composite
def _heading(draw):
    text = draw(HEADINGS)
    forms = ["## {}", "## {}", "### {}", "##  {} ##", "# {}"] + ["{}\n---"] * text[0].isalpha()
    return Planted(draw(one(*forms)).format(text), [("heading", text)])


@st.composite
def _list(draw):
    mark, between = draw(one("- ", "* ", "+   ", "1. ", "10) ")), draw(one("\n", "\n\n"))
    indent, sources, blocks = " " * len(mark), [], []
    for text in draw(st.lists(_prose(indent), min_size=1, max_size=3)):
        sources.append(mark + text)
        blocks.append(("item", text))
        if lead := draw(one("", "", "", f"\n{indent}- ", f"\n\n{indent}")):
            sources[-1] += lead + (inner := draw(SENTENCES))
            blocks.append(("item", inner))
    return Planted(between.join(sources), blocks)


@st.composite
def posts(draw):
    opaque = OPAQUE.map(lambda block: Planted(block[1], [block]))
    piece = st.one_of(_paragraph(), _paragraph(), _heading(), _list(), opaque)
    pieces = draw(st.lists(piece, min_size=1, max_size=7))
    if draw(st.booleans()):
        matter = "---\ntitle: Bees. Why?\n# a comment\n---"
        pieces.insert(0, Planted(matter, [("front_matter", matter)]))
    gaps = one("\n\n", "\n\n", "\n\n\n", "\n \n")
    source = "".join(each.source + draw(gaps) for each in pieces[:-1]) + pieces[-1].source
    source += draw(one("\n", "", "\n\n"))
    ending = draw(one("\n", "\n", "\r\n"))
    blocks = [(kind, text.replace("\n", ending)) for each in pieces for kind, text in each.blocks]
    return Planted(source.replace("\n", ending), blocks)


def soup(*more):
    """Marks in any order, which make no sense and must do no harm."""
    marks = one(
        *("\n", "\n\n", "\r\n", "\r", "\t", "  ", "    ", "\u00a0", "\u2028", "\x0c", "\ufeff"),
        *("# ", "## ", "#", "- ", "-", "1. ", "> ", "```", "---", "===\n", "*", "**", "\\", "\x00"),
        *("| a | b |\n|---|---|\n", "[^1]", "[^1]: ", "[a]: /b", "<div>", "`x. Y`", "[A. B](c)"),
        *("![a](b)", "Dr. Who ran.", " It fell!", "文です。", "word", "1", *more),
    )
    return st.lists(marks, max_size=25).map("".join)
