"""The tree of thoughts as rows, since twenty levels of indentation would not fit a page."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sayonce.domain.plan import Thought


class Fork(NamedTuple):
    """One decision: the thoughts that share a parent, the chosen one first."""

    parent: Thought | None
    thoughts: tuple[Thought, ...]

    @property
    def on_path(self) -> bool:
        return self.thoughts[0].chosen


def forks(tree: Sequence[Thought]) -> list[Fork]:
    """In the order that the search met them, so that backtracking reads as it happened."""
    by_id = {thought.id: thought for thought in tree}
    siblings: dict[int | None, list[Thought]] = defaultdict(list)
    for thought in sorted(tree, key=lambda thought: thought.id):
        siblings[thought.parent].append(thought)
    return [
        Fork(None if parent is None else by_id.get(parent), tuple(sorted(thoughts, key=_rank)))
        for parent, thoughts in siblings.items()
    ]


def _rank(thought: Thought) -> tuple[bool, bool, int, float]:
    return not thought.chosen, bool(thought.fault), -(thought.votes or 0), -thought.score
