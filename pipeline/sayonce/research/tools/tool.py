"""The one seam: whatever its origin, a tool takes arguments and gives passages."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import ValidationError

from sayonce.domain.evidence import Passage
from sayonce.errors import SayonceError, explain

Arguments = dict[str, Any]
Run = Callable[[Arguments], Awaitable[Sequence[Passage]]]
Kind = Literal["search", "reader", "calculator", "read", "write"]
"""A search takes any question as its `query`, and a reader a `url`.
A write is whatever is not known to be a read."""
FEW_OPERATIONS = 4
LIBRARY = "sources"
"""The name of the search of the brief's own sources."""


class ToolError(SayonceError):
    """A call failed. The model reads why, and may try another way."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON Schema."""
    run: Run
    kind: Kind = "read"

    @property
    def properties(self) -> dict[str, Any]:
        return dict(self.parameters.get("properties") or {})

    @property
    def required(self) -> list[str]:
        return list(self.parameters.get("required") or ())


@dataclass(frozen=True)
class Kit:
    """The tools of one origin: a file, a server or a plug-in."""

    name: str
    description: str
    origin: Literal["built in", "functions", "MCP server", "plug-in"]
    tools: tuple[Tool, ...]
    withheld: tuple[Tool, ...] = ()
    """Those that are neither reads nor allowed."""

    @property
    def has_own_agent(self) -> bool:
        """Whether it is offered as one tool, so that its operations do not crowd out the rest."""
        return self.origin in ("MCP server", "plug-in") and len(self.tools) > FEW_OPERATIONS


def failure_of(error: BaseException) -> str:
    """In a line that a model can act on."""
    for fault in (error, error.__cause__):
        if isinstance(fault, ValidationError):
            return explain(fault)
    return str(error) if isinstance(error, SayonceError) else f"{type(error).__name__}: {error}"


def taking(name: str, description: str, paged: bool = False) -> dict[str, Any]:
    """The parameters of a tool that takes one text."""
    properties: dict[str, Any] = {name: {"type": "string", "description": description}}
    if paged:
        properties["page"] = {"type": "integer", "minimum": 1, "maximum": 10, "default": 1}
    return {"type": "object", "properties": properties, "required": [name]}


def text_argument(arguments: Arguments, name: str) -> str:
    if not (text := str(arguments.get(name) or "").strip()):
        raise ToolError(f"The argument {name} is missing.")
    return text


def page_argument(arguments: Arguments) -> int:
    if (page := str(arguments.get("page") or 1)) not in map(str, range(1, 11)):
        raise ToolError("The argument page must be a whole number from 1 to 10.")
    return int(page)
