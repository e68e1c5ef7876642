"""Which tools a goal is offered."""

from collections.abc import Sequence

from sayonce.llm.backend import Function
from sayonce.research.tools.tool import Kit, Tool, taking
from sayonce.text.meaning import Embedder

Offer = Tool | Kit
"""A kit stands for its operations, and has an agent of its own."""

MOST_OFFERED = 8
_DESCRIPTION_CHARACTERS = 1000


def offers_of(kits: Sequence[Kit]) -> list[Offer]:
    offers: list[Offer] = []
    for kit in kits:
        offers += [kit] if kit.has_own_agent else kit.tools
    return offers


def relevant(offers: Sequence[Offer], goal: str, embedder: Embedder) -> list[Offer]:
    """Those that serve any question, and the nearest few of the rest, in their own order."""
    special = [offer for offer in offers if not is_general(offer)]
    if len(special) <= MOST_OFFERED:
        return list(offers)
    nearest = {offer.name for offer, _ in by_nearness(special, goal, embedder)[:MOST_OFFERED]}
    return [offer for offer in offers if is_general(offer) or offer.name in nearest]


def is_general(offer: Offer) -> bool:
    return isinstance(offer, Tool) and offer.kind in ("search", "reader", "calculator")


def by_nearness(
    offers: Sequence[Offer], goal: str, embedder: Embedder
) -> list[tuple[Offer, float]]:
    """The nearest first. A kit is as near as its nearest operation."""
    embedder.embed([purpose for offer in offers for purpose in _purposes(offer)])
    scored = [(offer, round(embedder.closest(goal, _purposes(offer)), 3)) for offer in offers]
    return sorted(scored, key=lambda pair: -pair[1])


def as_function(offer: Offer) -> Function:
    if isinstance(offer, Tool):
        description, parameters = offer.description, offer.parameters
    else:
        operations = ", ".join(tool.name for tool in offer.tools)
        description = f"{offer.description[: _DESCRIPTION_CHARACTERS // 2]} It has: {operations}"
        parameters = taking("question", "What it should find out, as a whole question")
    description = " ".join(description.split())[:_DESCRIPTION_CHARACTERS]
    return Function(name=offer.name, description=description, parameters=parameters)


def _purposes(offer: Offer) -> list[str]:
    own = f"{offer.name.replace('_', ' ')}: {offer.description}"
    operations = offer.tools if isinstance(offer, Kit) else ()
    return [own, *(purpose for tool in operations for purpose in _purposes(tool))]
