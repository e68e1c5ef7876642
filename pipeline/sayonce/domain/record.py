"""The account of a run: what run.json holds, and the calls behind it."""

from collections.abc import Sequence
from operator import not_
from typing import Literal, Self

from pydantic import Field

from sayonce.domain.figure import MadeFigure
from sayonce.domain.finding import Finding
from sayonce.domain.value import Value

Status = Literal[
    "running", "interrupted", "capped", "failed", "planned", "finished", "needs-review"
]


class Call(Value):
    """One finished model call."""

    step: str
    """A path whose first part is the stage, as in "draft/3/paragraph-2"."""
    started: float
    """Unix time."""
    seconds: float
    input_tokens: int
    output_tokens: int
    cost: float | None
    """In US dollars. None where the model has no known price."""

    @property
    def stage(self) -> str:
        return self.step.partition("/")[0]


class Usage(Value):
    calls: int
    input_tokens: int
    output_tokens: int
    seconds: float
    cost: float | None

    @classmethod
    def of(cls, calls: Sequence[Call], seconds: float) -> Self:
        costs = [call.cost for call in calls if call.cost is not None]
        return cls(
            calls=len(calls),
            input_tokens=sum(call.input_tokens for call in calls),
            output_tokens=sum(call.output_tokens for call in calls),
            seconds=round(seconds, 2),
            cost=round(sum(costs), 6) if len(costs) == len(calls) else None,
        )

    @property
    def price(self) -> str:
        return "unknown" if self.cost is None else f"${self.cost:.4f}"

    @property
    def summary(self) -> str:
        return f"{self.input_tokens:,} tokens in, {self.output_tokens:,} out; cost {self.price}"


class Record(Value):
    id: str
    status: Status
    folder: str
    """Relative to where the command ran, so that no saved file holds an absolute path."""
    title: str
    model: str
    seed: int
    words: int
    target_words: int
    total: Usage
    stages: dict[str, Usage]
    findings: tuple[Finding, ...] = ()
    figures: tuple[MadeFigure, ...] = ()
    resembles: dict[str, str] = Field(default_factory=dict, exclude_if=not_)
    """The titles, by id, of the earlier articles that its brief nearly duplicates."""
