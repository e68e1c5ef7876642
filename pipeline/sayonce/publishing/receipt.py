"""What became of a post at one target."""

import datetime
import difflib
from collections.abc import Iterable
from typing import Literal

from sayonce.domain.publication import Fields
from sayonce.domain.value import Value
from sayonce.errors import SayonceError
from sayonce.publishing.destination import Status


class Receipt(Value):
    """In a dry run, what would."""

    target: str = ""
    action: Literal["created", "updated", "unchanged", "failed"] = "unchanged"
    status: Status | None = None
    date: datetime.datetime | None = None
    address: str = ""
    uploads: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    error: str = ""
    difference: str = ""

    @property
    def remarks(self) -> list[str]:
        return [*self.notes, *(f"Linked {link}" for link in self.links)]

    def summary(self, dry_run: bool = False) -> str:
        if self.error:
            return f"{self.target}: {self.error}"
        state = f"{self.status}"
        if self.date and self.date > datetime.datetime.now(datetime.UTC):
            state += f" for {self.date.astimezone(datetime.UTC):%Y-%m-%d %H:%M} UTC"
        images = f"{len(self.uploads)} new image{'s' * (len(self.uploads) > 1)}"
        parts = ["would be " * dry_run + self.action, state, self.uploads and images, self.address]
        return f"{self.target}: {', '.join(str(part) for part in parts if part)}"


class DifferenceError(SayonceError):
    """The destination does not hold what it should."""

    def __init__(self, message: str, difference: str) -> None:
        super().__init__(message)
        self.difference = difference


def difference(old: Fields, new: Fields, names: Iterable[str], labels: tuple[str, str]) -> str:
    lines: list[str] = []
    for name in names:
        before, after = (fields.get(name, "").splitlines() for fields in (old, new))
        was, now = (f"{name}, {label}" for label in labels)
        lines += difflib.unified_diff(before, after, was, now, n=1, lineterm="")
    return "\n".join(lines)


def differing(wanted: Fields, found: Fields) -> list[str]:
    return [name for name, value in wanted.items() if found.get(name, "") != value]
