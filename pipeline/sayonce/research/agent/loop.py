"""The ReAct loop: a thought, an action and an observation, until one goal is answered."""

import json
from collections.abc import AsyncIterator, Sequence
from heapq import nlargest
from typing import Any

from sayonce.domain.evidence import Passage
from sayonce.errors import unknown_name
from sayonce.llm.backend import FunctionCall
from sayonce.research.agent.bench import Bench
from sayonce.research.agent.calls import Outcome
from sayonce.research.agent.guided import by_guidance, query_for
from sayonce.research.agent.menu import Offer, as_function, relevant
from sayonce.research.agent.protocols import by_functions, by_text
from sayonce.research.agent.trail import Move, Step, Trail, calling, labelled
from sayonce.research.tools.tool import LIBRARY, Arguments, Kit, Tool, ToolError
from sayonce.text.retrieval import RELEVANT, Index
from sayonce.text.words import share_mentioned

REPEATED = "You have made this call already. Try another, or answer."
_REPEATS_BORNE = 1
_SHOWN, _SHOWN_TO_SMALL = 4, 2
_EMBEDDED = 48
_FIRST_CALL = "firstcall"


async def pursue(bench: Bench, trail: Trail, offers: Sequence[Offer]) -> Trail:
    offers = relevant(offers, trail.goal, bench.embedder)
    if not bench.gateway.small:
        await _follow(_foregone(bench, trail, offers), bench, trail, offers)
        await _follow(by_functions(bench, trail, offers), bench, trail, offers)
        if not (bench.native or trail.answer):
            await _follow(by_text(bench, trail, offers), bench, trail, offers)
    if not trail.steps:  # an answer from memory cannot be cited
        trail.answer = ""
        await _follow(by_guidance(bench, trail, offers), bench, trail, offers)
    return trail


async def _foregone(bench: Bench, trail: Trail, offers: Sequence[Offer]) -> AsyncIterator[Move]:
    """With nowhere to look but the library, the first move needs no model."""
    kinds = {offer.name: offer.kind if isinstance(offer, Tool) else "kit" for offer in offers}
    if kinds == {LIBRARY: "search", "calculator": "calculator"}:
        call = calling(LIBRARY, {"query": query_for(trail.goal, bench.topic)})
        yield Move("Search the sources.", (call.but(id=_FIRST_CALL),))


async def _follow(
    moves: AsyncIterator[Move], bench: Bench, trail: Trail, offers: Sequence[Offer]
) -> None:
    while _may_go_on(bench, trail) and (move := await anext(moves, None)):
        if not move.calls:
            trail.answer = move.thought
            return
        for place, call in enumerate(move.calls):
            if _may_go_on(bench, trail):
                thought = "" if place else move.thought
                step = Step(goal=trail.goal, within=trail.within, thought=thought, call=call)
                outcome = await _act(bench, trail, offers, call)
                trail.steps.append(step := step.but(**dict(outcome)))
                bench.watch(step)


def _may_go_on(bench: Bench, trail: Trail) -> bool:
    repeats = sum(step.error == REPEATED for step in trail.steps)
    return bench.steps_left > 0 and repeats <= _REPEATS_BORNE


async def _act(bench: Bench, trail: Trail, offers: Sequence[Offer], call: FunctionCall) -> Outcome:
    """Whatever goes wrong comes back as text, for the model to put right."""
    named = {offer.name: offer for offer in offers}
    try:
        if (offer := named.get(call.name)) is None:
            raise ToolError(unknown_name("tool", call.name, named))
        arguments = _arguments(call, offer)
        if any(_is_same(step.call, offer, arguments) for step in trail.steps):
            raise ToolError(REPEATED)
    except ToolError as error:
        bench.steps_left -= 1
        return Outcome(error=str(error))
    if isinstance(offer, Kit):
        return await _delegate(bench, offer, str(arguments.get("question") or trail.goal))
    bench.steps_left -= 1
    outcome = await bench.caller.call(offer, arguments)
    wanted = str(arguments.get("query", trail.goal))
    return outcome.but(passages=_best(bench, outcome.passages, offer, wanted))


async def _delegate(bench: Bench, kit: Kit, question: str) -> Outcome:
    """The kit's own agent spends from the same budget, and hands back passages, not its words."""
    allowed = bench.steps_left
    trail = await pursue(bench, Trail(question, kit.name, kit.description), kit.tools)
    bench.steps_left = min(bench.steps_left, allowed - 1)
    errors = [step.error for step in trail.steps if step.error]
    if errors and not trail.passages:
        return Outcome(error=errors[-1])
    return Outcome(passages=tuple(trail.passages))


def _arguments(call: FunctionCall, offer: Offer) -> Arguments:
    value: Any
    try:
        # Through UTF-8, to drop half an emoji that the model wrote as an escape.
        text = json.dumps(json.loads(call.arguments), ensure_ascii=False)
        value = json.loads(text.encode(errors="ignore"))
    except (ValueError, RecursionError):
        value = None if call.arguments.startswith("{") else call.arguments
    if isinstance(value, dict):
        return value
    required = as_function(offer).parameters.get("required") or []
    if len(required) == 1 and value is not None:
        return {required[0]: value}
    raise ToolError("The arguments must be one JSON object.")


def _is_same(earlier: FunctionCall, offer: Offer, arguments: Arguments) -> bool:
    """Letter case and spacing make no new search, though they may matter to another tool."""
    try:
        before = _arguments(earlier, offer)
    except ToolError:
        return False
    if isinstance(offer, Kit) or offer.kind == "search":
        before, arguments = _loosely(before), _loosely(arguments)
    return earlier.name == offer.name and before == arguments


def _loosely(arguments: Arguments) -> Arguments:
    return {name: str(value).casefold().split() for name, value in arguments.items()}


def _best(
    bench: Bench, passages: Sequence[Passage], tool: Tool, wanted: str
) -> tuple[Passage, ...]:
    """As much of a result as an observation holds."""
    small = bench.gateway.small
    shown = _SHOWN_TO_SMALL if small else _SHOWN
    # A search always finds something, and a small model believes whatever it is shown.
    least = RELEVANT if small and tool.kind == "search" else -1
    if len(passages) <= shown and least < 0:
        return tuple(passages)
    likely = nlargest(_EMBEDDED, passages, key=lambda p: share_mentioned(wanted, labelled(p)))
    return tuple(Index(likely, bench.embedder).search(wanted, shown, least))
