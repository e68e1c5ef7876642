"""How the evidence shapes the angle and the outline."""

import numpy as np

from sayonce.llm.desk import Desk
from sayonce.llm.gateway import Shape
from sayonce.llm.replies import read_line
from sayonce.llm.together import together
from sayonce.text.grounds import Grounds
from sayonce.text.themes import ON_THE_SUBJECT

_DIGEST_THEMES = 14
_LINES_OF_A_THEME = 4
_LINE_WORDS = 50
_SPARE_THEMES = 2


def digest(desk: Desk) -> list[str]:
    """What the research found, in a few lines that span its themes."""
    if (grounds := desk.grounds) is None:
        return []
    each = 1 if desk.gateway.small else _LINES_OF_A_THEME
    lines = [note.text for note in grounds.dossier.notes]
    lines += [
        grounds.gist(p) for theme in grounds.themes.find(_DIGEST_THEMES) for p in theme[:each]
    ]
    if not desk.gateway.small:
        lines += map(grounds.gist, grounds.index.passages[:_DIGEST_THEMES])
    return [_clipped(line) for line in dict.fromkeys(lines)][: desk.gateway.context_tokens // 300]


def has_evidence(desk: Desk, heading: str) -> bool:
    """Or needs none, since the article is not bound to its sources."""
    if not (desk.grounds and desk.grounds.binding):
        return True
    return bool(desk.grounds.themes.fit(heading).max() >= ON_THE_SUBJECT)


async def named_themes(desk: Desk, grounds: Grounds, count: int, sample: int) -> dict[str, float]:
    """A heading for each theme, the richest first, and its place in the article from 0 to 1.

    Asked for an outline, a small model names what such articles usually hold, not what is there.
    """
    themes = grounds.themes.find(count + _SPARE_THEMES)
    lines = [[_clipped(grounds.gist(p)) for p in theme[:_LINES_OF_A_THEME]] for theme in themes]
    headings = await together(
        desk.gateway.try_ask(
            f"plan/theme/{number}",
            desk.system("planner"),
            desk.gateway.user("theme", lines=some),
            shape=Shape(30, stop=("\n",)),
            read=read_line,
            sample=sample,
        )
        for number, some in enumerate(lines, 1)
    )
    # The reader's questions come in the reader's order.
    questions = grounds.dossier.questions
    places = np.linspace(0, 1, len(questions))
    named: dict[str, float] = {}
    for heading, some in zip(headings, lines, strict=True):
        nearness = desk.embedder.similarities_within(desk.brief.topic, some, questions).mean(axis=0)
        if heading:
            named.setdefault(heading, float(np.average(places, weights=np.exp(20 * nearness))))
    return named


def _clipped(line: str) -> str:
    return " ".join(line.split()[:_LINE_WORDS])
