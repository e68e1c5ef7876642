"""Ranks thoughts by the model's votes."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from string import ascii_uppercase

from sayonce.llm.desk import Desk
from sayonce.llm.gateway import Shape
from sayonce.llm.replies import read_choice
from sayonce.llm.together import together
from sayonce.planning.search import Path, Tree, by_score


async def by_votes(desk: Desk, tree: Tree, votes: int, paths: Sequence[Path]) -> list[Path]:
    """Most votes first. Models favour a place on the ballot, so each vote rotates it."""
    ranked = await by_score(paths)
    finalists, others = ranked[:votes], ranked[votes:]
    if len(finalists) < 2:
        return ranked
    kind = finalists[0][-1].kind
    letters = ascii_uppercase[: len(finalists)]

    async def vote(turn: int) -> int | None:
        shift = turn % len(finalists)
        ballot = [path[-1] for path in finalists[shift:] + finalists[:shift]]
        place = await desk.gateway.try_ask(
            f"plan/vote/{kind}/{finalists[0][-1].id}",
            desk.system("planner"),
            desk.gateway.user("vote", kind=kind, options=list(zip(letters, ballot, strict=True))),
            shape=Shape(12, temperature=0, opening=f"The best {kind} is", stop=(".", ":", ",")),
            read=partial(read_choice, letters=letters),
            sample=turn,
        )
        return None if place is None else ballot[place].id

    # Whole rotations only, or a model that always answers A would still pick a winner.
    turns = -(-votes // len(finalists)) * len(finalists)
    tally = Counter(await together(map(vote, range(turns))))
    for *_, thought in finalists:
        tree.note(thought, votes=tally[thought.id])
    return sorted(finalists, key=lambda path: -tally[path[-1].id]) + others
