"""The research stage: from a brief's sources and the user's tools to a dossier."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from itertools import chain, islice, zip_longest

import numpy as np

from sayonce.domain.brief import Brief
from sayonce.domain.evidence import Dossier, Note, Passage
from sayonce.errors import SayonceError
from sayonce.llm.desk import Desk
from sayonce.research.sources.library import Library, open_library
from sayonce.research.sources.listing import Access
from sayonce.research.tools.settings import tool_settings
from sayonce.settings import Settings
from sayonce.text.retrieval import RELEVANT
from sayonce.text.words import share_mentioned

_FEWEST_KEPT, _MOST_KEPT = 300, 2000
_WORDS_FOR_EACH_KEPT = 4  # a section needs a wide choice of passages to find ten on its subject
_SHOWN_TO_THE_AGENT = 8
_ANSWERS = 0.4


def is_wanted(brief: Brief, settings: Settings) -> bool:
    return bool(brief.sources) or tool_settings(settings).names_any


async def research(
    desk: Desk, settings: Settings, access: Access, ask: Callable[[], Awaitable[list[str]]]
) -> Dossier:
    """`ask` gives the reader's questions. Nothing is paid for until the sources have been read."""
    brief, has_tools = desk.brief, tool_settings(settings).names_any
    library = await open_library(brief.sources, access, desk.embedder, settings.cache)
    if not (library.index.passages or has_tools):
        faults = [f"{source.name}: {source.fault.rstrip('.')}" for source in library.sources]
        raise SayonceError(
            "None of the sources could be read "
            f"({'; '.join(faults[:3]) or 'there is no Markdown, text, HTML, PDF or DOCX file'})."
        )
    questions = await ask()
    # A small model may give the prompt's own words back, as in "What must I do first?"
    prompt = desk.gateway.user("questions", count=len(questions)).content
    goals = [q for q in questions if share_mentioned(q, prompt) < 1] + list(brief.must_cover)
    notes: Sequence[Note] = ()
    unanswered: Sequence[str] = goals
    # A small model searches a library no better than its questions do by themselves.
    if has_tools or not desk.gateway.small:
        notes, unanswered = await _investigate(desk, settings, library, goals)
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


async def _investigate(
    desk: Desk, settings: Settings, library: Library, questions: Sequence[str]
) -> tuple[Sequence[Note], Sequence[str]]:
    from sayonce.research.agent import investigate
    from sayonce.research.tools.toolbox import open_tools

    search = partial(library.search, count=_SHOWN_TO_THE_AGENT)
    async with open_tools(
        settings, desk.brief.language, search if library.index.passages else None
    ) as tools:
        findings = await investigate(
            desk.gateway,
            desk.embedder,
            tools,
            questions,
            tool_settings(settings),
            topic=desk.brief.topic,
        )
    return findings.notes, findings.unanswered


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
