"""One tree search, for angles and outlines and for points."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from sayonce.domain.plan import Thought
from sayonce.llm.together import together

Path = tuple[Thought, ...]
Draft = dict[str, Any]
"""A thought's fields, before it has a place in the tree."""


class Tree:
    """Every thought that was considered."""

    def __init__(self) -> None:
        self.thoughts: list[Thought] = []

    def add(self, parent: Path, draft: Draft) -> Path:
        thought = Thought(id=len(self.thoughts), parent=parent[-1].id if parent else None, **draft)
        self.thoughts.append(thought)
        return (*parent, thought)

    def note(self, thought: Thought, **changes: Any) -> None:
        self.thoughts[thought.id] = self.thoughts[thought.id].but(**changes)


async def by_score(paths: Sequence[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: -path[-1].score)


async def search(
    tree: Tree,
    root: Path,
    *,
    depth: int,
    width: int,
    propose: Callable[[Path], Awaitable[list[Draft]]],
    rank: Callable[[Sequence[Path]], Awaitable[list[Path]]] = by_score,
    dead_ends: int = 3,
) -> Path | None:
    """The best path `depth` thoughts below `root`, or None once too many dead ends were met.

    The best `width` paths of a level go on together, and the runners-up wait in case those
    lead nowhere. So a width of one is depth-first with backtracking, and more is breadth-first.
    """

    async def descend(beam: Sequence[Path], levels: int) -> Path | None:
        nonlocal dead_ends
        if not levels:
            return beam[0]
        proposals = await together(map(propose, beam))
        children = [
            tree.add(parent, draft)
            for parent, drafts in zip(beam, proposals, strict=True)
            for draft in drafts
        ]
        ranked = await rank([child for child in children if not child[-1].fault])
        dead_ends -= not ranked
        for start in range(0, len(ranked), width):
            if dead_ends >= 0 and (
                found := await descend(ranked[start : start + width], levels - 1)
            ):
                return found
        return None

    found = await descend([root], depth)
    for thought in found or ():
        tree.note(thought, chosen=True)
    return found
