"""Chains of hindsight: a request, each draft with what was said of it, and the accepted text."""

import json
from collections.abc import Iterator, Sequence
from typing import NotRequired, TypedDict

from sayonce.learning.hindsight import Hindsight
from sayonce.templating import Templates


class Turn(TypedDict):
    role: str
    content: str
    weight: NotRequired[int]
    """0 for a draft, which is there to be read and not to be learned."""


Chat = list[Turn]


def chats_of(article: Hindsight, templates: Templates) -> Iterator[Chat]:
    def prompt(role: str, name: str, **values: object) -> Turn:
        text = templates.render(
            f"prompts/learn/{name}.jinja", brief=article.brief, small=False, **values
        )
        return {"role": role, "content": text}

    for chain in article.chains:
        chat = [prompt("system", "writer"), prompt("user", "request", heading=chain[0].heading)]
        for triple in chain:
            chat.append({"role": "assistant", "content": triple.draft, "weight": 0})
            chat.append(prompt("user", "feedback", feedback=triple.feedback))
        yield [*chat, {"role": "assistant", "content": chain[-1].accepted, "weight": 1}]


def as_jsonl(chats: Sequence[Chat]) -> str:
    return "".join(json.dumps({"messages": chat}) + "\n" for chat in chats)
