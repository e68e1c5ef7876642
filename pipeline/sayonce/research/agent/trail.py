"""What the agent has thought, done and seen on the way to one goal."""

import json
from dataclasses import dataclass, field

from sayonce.domain.evidence import Passage
from sayonce.domain.value import Value
from sayonce.llm.backend import FunctionCall
from sayonce.research.tools.tool import Arguments


@dataclass(frozen=True)
class Move:
    """A thought and the actions that follow from it. Without any, the thought is the answer."""

    thought: str
    calls: tuple[FunctionCall, ...] = ()


class Step(Value):
    goal: str
    within: str = ""
    """The plug-in whose own agent took this step."""
    thought: str
    call: FunctionCall
    passages: tuple[Passage, ...] = ()
    error: str = ""


@dataclass
class Trail:
    goal: str
    within: str = ""
    advice: str = ""
    """What that plug-in says of itself."""
    steps: list[Step] = field(default_factory=list)
    answer: str = ""

    @property
    def passages(self) -> list[Passage]:
        """In the order of their numbers, which start at 1."""
        return list(dict.fromkeys(passage for step in self.steps for passage in step.passages))


def calling(name: str, arguments: Arguments) -> FunctionCall:
    return FunctionCall(id="", name=name, arguments=json.dumps(arguments, ensure_ascii=False))


def labelled(passage: Passage) -> str:
    """A tool's result may be a bare figure, which only its title and arguments explain."""
    return " ".join(f"{passage.title} {passage.place}: {passage.text}".split())
