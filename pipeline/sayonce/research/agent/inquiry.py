"""Researches each question, side by side, and merges what was found."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sayonce.domain.evidence import Note
from sayonce.llm.gateway import Gateway
from sayonce.llm.together import together
from sayonce.research.agent.bench import Bench
from sayonce.research.agent.calls import Caller
from sayonce.research.agent.goals import follow_ups
from sayonce.research.agent.loop import pursue
from sayonce.research.agent.menu import Offer, offers_of
from sayonce.research.agent.merging import merge_notes
from sayonce.research.agent.notes import write_note
from sayonce.research.agent.trail import Step, Trail
from sayonce.research.tools.settings import ToolSettings
from sayonce.research.tools.tool import Kit
from sayonce.text.meaning import Embedder

_MOST_GOALS = 5


class Findings(NamedTuple):
    notes: list[Note]
    unanswered: list[str]
    """The questions on which nothing was found."""


async def investigate(
    gateway: Gateway,
    embedder: Embedder,
    tools: Sequence[Kit],
    questions: Sequence[str],
    settings: ToolSettings,
    topic: str = "",
    watch: Callable[[Step], None] = lambda step: None,
) -> Findings:
    caller, offers = Caller(gateway, settings), offers_of(tools)

    def bench(number: int) -> Bench:
        limits = (settings.native, settings.max_steps, settings.max_tokens)
        return Bench(f"research/agent/{number}", topic, gateway, embedder, caller, watch, *limits)

    # A small model's questions may not touch the topic at all, as in "What must I do first?"
    goals = [*questions, topic] if gateway.small and topic else questions
    found = await together(
        _inquire(bench(number), goal, offers) for number, goal in enumerate(goals, 1)
    )
    return Findings(
        await merge_notes(gateway, embedder, [note for notes in found for note in notes]),
        [question for question, notes in zip(questions, found, strict=False) if not notes],
    )


async def _inquire(bench: Bench, question: str, offers: Sequence[Offer]) -> list[Note]:
    goals: list[str] = [question]
    notes: list[Note] = []

    async def note_on(share: Bench, goal: str) -> Note | None:
        return await write_note(share, await pursue(share, Trail(goal), offers))

    new = [question]
    while new:
        with bench.shared(len(new)) as shares:
            notes += filter(None, await together(map(note_on, shares, new)))
        room = min(bench.steps_left, _MOST_GOALS - len(goals))
        new = (await follow_ups(bench, goals, notes))[:room] if room > 0 else []
        goals += new
    return notes
