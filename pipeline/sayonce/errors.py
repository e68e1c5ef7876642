"""Failures that a user can act on."""

from collections.abc import Iterable
from difflib import get_close_matches

from pydantic import ValidationError


class SayonceError(Exception):
    """Its message names the cause and the fix, and is all that the user sees."""


class DeadEndError(SayonceError):
    """Resuming would replay the same replies, and fail the same way."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> str:
    """Say that a name is unknown, and suggest the one that was probably meant."""
    choices = list(known)
    if close := get_close_matches(name, choices, n=1):
        return f"unknown {kind} {name!r}; did you mean {close[0]!r}?"
    return f"unknown {kind} {name!r}; the choices are {', '.join(choices)}"


def explain(error: ValidationError) -> str:
    """Pydantic's report, in one line."""
    return "; ".join(
        ": ".join(filter(None, [".".join(map(str, problem["loc"])), problem["msg"]]))
        for problem in error.errors()
    ).replace("Value error, ", "")
