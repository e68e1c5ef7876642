"""The account of a run: what run.json holds, and the calls behind it."""

from typing import Literal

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
