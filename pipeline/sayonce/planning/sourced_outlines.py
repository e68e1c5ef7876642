"""How the evidence shapes the angle and the outline."""

import re
from collections.abc import Sequence

import numpy as np

from sayonce.domain.evidence import Passage
from sayonce.llm.desk import Desk
from sayonce.llm.gateway import Shape
from sayonce.llm.replies import read_line
from sayonce.llm.together import together
from sayonce.text.grounds import Grounds
from sayonce.text.retrieval import searched_text
from sayonce.text.words import count_words

_DIGEST_THEMES = 14
_LINES_OF_A_THEME = 4
_LINE_WORDS = 50
_SPARE_THEMES = 2
_WELL_SERVED = 0.3
_HEADING_WORDS = range(2, 9)
_NUMBERING = re.compile(r"^(?:\w+ )?[A-Z\d]{1,3}(?:\.\d+)*\.\s+")


def digest(desk: Desk) -> list[str]:
    """What the research found, in a few lines that span its themes."""
    if (grounds := desk.grounds) is None:
        return []
    each = 1 if desk.gateway.small else _LINES_OF_A_THEME
    lines = [note.text for note in grounds.dossier.notes]
    lines += [
        grounds.gist(p) for theme in grounds.themes.found[:_DIGEST_THEMES] for p in theme[:each]
    ]
    if not desk.gateway.small:
        lines += map(grounds.gist, grounds.index.passages[:_DIGEST_THEMES])
    return [_clipped(line) for line in dict.fromkeys(lines)][: desk.gateway.context_tokens // 300]


def has_evidence(desk: Desk, heading: str) -> bool:
    """Or needs none, since the article is not bound to its sources."""
    if not (desk.grounds and desk.grounds.binding):
        return True
    return bool(desk.grounds.themes.fit(heading).max() >= _WELL_SERVED)


async def named_themes(desk: Desk, grounds: Grounds, count: int, sample: int) -> dict[str, float]:
    """A heading for each theme, the richest first, and its place in the article from 0 to 1.

    Asked for an outline, a small model names what such articles usually hold, not what is there.
    """
    themes = grounds.themes.found[: count + _SPARE_THEMES]
    headings = await together(_name(desk, grounds, n, sample) for n in range(len(themes)))
    named: dict[str, float] = {}
    for heading, theme in zip(headings, themes, strict=True):
        if heading:
            named.setdefault(heading, _place(desk, grounds, theme))
    return named


async def _name(desk: Desk, grounds: Grounds, number: int, sample: int) -> str:
    """The model's heading or a source's own, whichever suits the theme better."""
    theme = grounds.themes.found[number]
    lines = [_clipped(grounds.gist(passage)) for passage in theme[:_LINES_OF_A_THEME]]
    proposed = await desk.gateway.try_ask(
        f"plan/theme/{number + 1}",
        desk.system("planner"),
        desk.gateway.user("theme", lines=lines),
        shape=Shape(30, stop=("\n",)),
        read=read_line,
        sample=sample,
    )
    names = [*(proposed or "").split(": "), *(name for p in theme for name in (p.title, p.place))]
    headings = [_NUMBERING.sub("", name) for name in names]
    usable = [heading for heading in headings if count_words(heading) in _HEADING_WORDS]
    return max(usable, key=lambda heading: grounds.themes.aptness(heading)[number], default="")


def _place(desk: Desk, grounds: Grounds, theme: Sequence[Passage]) -> float:
    """By the nearest of the reader's questions, which come in the reader's order."""
    questions, texts = grounds.dossier.questions, [searched_text(passage) for passage in theme]
    nearness = desk.embedder.similarities_within(desk.brief.topic, texts, questions).mean(axis=0)
    return float(np.average(np.linspace(0, 1, len(questions)), weights=np.exp(20 * nearness)))


def _clipped(line: str) -> str:
    return " ".join(line.split()[:_LINE_WORDS])
