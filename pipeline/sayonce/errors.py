"""Failures that a user can act on."""

import datetime
from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from pydantic import ValidationError


class SayonceError(Exception):
    """Its message names the cause and the fix, and is all that the user sees."""


class DeadEndError(SayonceError):
    """Resuming would replay the same replies, and fail the same way."""


class BusyError(SayonceError):
    """Another process holds the job."""


class ConflictError(SayonceError):
    """A change was made to a revision that is no longer the latest. Neither text is lost."""


class WriteError(SayonceError):
    """A disk is full, or a folder is read-only."""

    @classmethod
    def at(cls, place: object, error: OSError) -> Self:
        return cls(
            f"Cannot write {place}: {error.strerror}. "
            "Check the folder's permissions and free space."
        )


class CapError(SayonceError):
    """The next call could pass a spending cap."""

    def __init__(self, message: str, lifts: datetime.datetime | None = None) -> None:
        super().__init__(message)
        self.lifts = lifts
        """When the day's cap starts anew. None for an article's, which only a person can raise."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> str:
    """Say that a name is unknown, and suggest the one that was probably meant."""
    choices = list(known)
    if close := get_close_matches(name, choices, n=1):
        return f"unknown {kind} {name!r}; did you mean {close[0]!r}?"
    return f"unknown {kind} {name!r}; the choices are {', '.join(choices)}"


def one_line(error: Exception) -> str:
    """Any error as a sentence for a report. One that is not ours is named by its class."""
    if isinstance(error, SayonceError):
        return str(error)
    cause = str(error).strip().partition("\n")[0].rstrip(".")
    return f"{type(error).__name__}: {cause}."


def explain(error: "ValidationError") -> str:
    """Pydantic's report, in one line."""
    return "; ".join(
        ": ".join(filter(None, [".".join(map(str, problem["loc"])), problem["msg"]]))
        for problem in error.errors()
    ).replace("Value error, ", "")
