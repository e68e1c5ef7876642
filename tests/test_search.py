"""The tree search, and the votes that steer it."""

import asyncio
import json

from sayonce.planning.search import Tree, search

CHILDREN = {"": ["a", "b"], "a": ["a-faulty"], "b": ["b1", "b2"]}
SCORES = {"a": 0.9, "b": 0.5, "a-faulty": 1, "b1": 0.1, "b2": 0.2}


async def propose(path):
    return [
        {"kind": "points", "lines": [name], "score": SCORES[name], "fault": name[2:]}
        for name in CHILDREN[path[-1].lines[0] if path else ""]
    ]


def test_a_dead_end_is_backtracked_from_and_stays_in_the_tree():
    tree = Tree()
    path = asyncio.run(search(tree, (), depth=2, width=1, propose=propose))
    assert [thought.lines[0] for thought in path] == ["b", "b2"]
    assert [thought.lines[0] for thought in tree.thoughts if thought.chosen] == ["b", "b2"]
    assert len(tree.thoughts) == 5


def test_the_search_gives_up_after_too_many_dead_ends():
    assert asyncio.run(search(Tree(), (), depth=2, width=1, propose=propose, dead_ends=0)) is None


def test_a_model_that_always_votes_a_favours_nobody(write, server):
    server.on("vote", "A")
    folder = write("--effort", "standard", "--plan-only").folder
    tree = json.loads((folder / "plan.json").read_bytes())["tree"]
    assert [thought["votes"] for thought in tree if thought["kind"] == "angle"] == [1, 1, 1]
