"""Results go to standard output, and messages to standard error."""

import difflib
import logging
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console

if TYPE_CHECKING:
    from sayonce.domain.finding import Finding

_PLAIN = {"markup": False, "highlight": False, "emoji": False, "soft_wrap": True}
messages = Console(stderr=True, **_PLAIN)  # type: ignore[arg-type]
results = Console(**_PLAIN)  # type: ignore[arg-type]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text from a model or a file must not be able to drive the terminal."""
    return _CONTROL.sub("", text)


def say(message: str, style: str | None = None) -> None:
    messages.print(printable(message), style=style)


def finding_lines(file: Path, findings: Iterable["Finding"]) -> list[str]:
    lines = []
    for finding in findings:
        quote = " ".join(finding.quote.split())
        quote = quote if len(quote) <= 160 else f"{quote[:159]}…"
        lines.append(
            printable(f"{file}:{finding.line}: {finding.check}: “{quote}” {finding.message}")
        )
    return lines


def print_diff(before: str, after: str, old: Path, new: Path) -> None:
    print_diff_lines(
        difflib.unified_diff(
            before.splitlines(), after.splitlines(), str(old), str(new), n=1, lineterm=""
        )
    )


def print_diff_lines(lines: Iterable[str]) -> None:
    for line in lines:
        results.print(printable(line), style={"+": "green", "-": "red", "@": "cyan"}.get(line[:1]))


class MessageHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())
