"""The research stage: from a brief's sources and the user's tools to a dossier."""

from collections.abc import Awaitable, Callable, Sequence
from itertools import chain, islice, zip_longest

import numpy as np

from sayonce.domain.brief import Brief
from sayonce.domain.evidence import Dossier, Note, Passage
from sayonce.llm.desk import Desk
from sayonce.llm.together import both
from sayonce.research.sources.library import Library, read_library
from sayonce.research.sources.listing import Access
from sayonce.research.tools.settings import tool_settings
from sayonce.settings import Settings
from sayonce.text.retrieval import RELEVANT
from sayonce.text.words import share_mentioned

_FEWEST_KEPT, _MOST_KEPT = 300, 2000
_WORDS_FOR_EACH_KEPT = 4  # a section needs a wide choice of passages to find ten on its subject
_ANSWERS = 0.4


def is_wanted(brief: Brief, settings: Settings) -> bool:
    return bool(brief.sources) or tool_settings(settings).names_any


async def research(
    desk: Desk, settings: Settings, access: Access, ask: Callable[[], Awaitable[list[str]]]
) -> Dossier:
    """`ask` gives the reader's questions. Nothing is paid for until the sources have been read."""
    brief = desk.brief
    library = await read_library(brief.sources, access, desk.embedder, settings.cache)
    if not tool_settings(settings).names_any:
        library.require_passages()
    _, (questions, (notes, unanswered)) = await both(
        library.indexed(), _inquire(desk, settings, library, ask)
    )
    retrieved = _retrieve(library, brief, questions)
    passages = tuple(dict.fromkeys([*(p for note in notes for p in note.passages), *retrieved]))
    kept: list[list[str]] = [[] for _ in library.sources]
    for passage in retrieved:
        kept[library.origins[passage]].append(passage.id)
    return Dossier(
        questions=tuple(questions),
        unanswered=tuple(q for q in unanswered if not library.index.search(q, 1, _ANSWERS)),
        sources=tuple(s.but(kept=tuple(ids)) for s, ids in zip(library.sources, kept, strict=True)),
        notes=tuple(notes),
        passages=passages,
    )


async def _inquire(
    desk: Desk, settings: Settings, library: Library, ask: Callable[[], Awaitable[list[str]]]
) -> tuple[list[str], tuple[list[Note], list[str]]]:
    """The reader's questions, then the agent's notes on them and those that it left unanswered."""
    brief, questions = desk.brief, await ask()
    # A small model may give the prompt's own words back, as in "What must I do first?"
    prompt = desk.gateway.user("questions", count=len(questions)).content
    goals = [q for q in questions if share_mentioned(q, prompt) < 1] + list(brief.must_cover)
    # A small model searches a library no better than its questions do by themselves.
    if desk.gateway.small and not tool_settings(settings).names_any:
        return questions, ([], goals)
    from sayonce.research.agent.asking import consult

    return questions, await consult(
        desk.gateway, desk.embedder, settings, library, goals, brief.language, brief.topic
    )


def _retrieve(library: Library, brief: Brief, questions: Sequence[str]) -> list[Passage]:
    """The queries take turns, so that no subject crowds out another, and nor does any source."""
    size = min(_MOST_KEPT, max(_FEWEST_KEPT, brief.words // _WORDS_FOR_EACH_KEPT))
    asked = [brief.topic, *brief.must_cover, *brief.keywords]
    queries = asked + [f"{question} {brief.topic}" for question in questions]
    rankings = [library.search(query, size) for query in queries]
    in_turn = dict.fromkeys(filter(None, chain(*zip_longest(*rankings))))
    scores = np.array([library.index.scores(query) for query in queries])
    # What the brief itself asks for counts twice.
    bearing = scores.max(axis=0) + scores[: len(asked)].max(axis=0)
    order = np.argsort(-bearing, kind="stable")
    ranked = [library.index.passages[at] for at in order[scores.max(axis=0)[order] > RELEVANT]]
    best_of_each: dict[int, Passage] = {}
    for passage in ranked:
        best_of_each.setdefault(library.origins[passage], passage)
    kept = {*islice(in_turn, size), *islice(best_of_each.values(), size // 2)}
    return [passage for passage in ranked if passage in kept]
