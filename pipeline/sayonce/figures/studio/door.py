"""How processes on one machine find its studio, and what they say to it."""

import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from sayonce.domain.figure import Order
from sayonce.domain.value import Value
from sayonce.figures.studio.setup import Setup


class Address(Value):
    """In a folder that only its owner can read. Only a process that has the key may connect."""

    socket: str
    key: str
    pid: int


class Stay(Value):
    """Keeps the studio open for as long as the connection is, and hears its messages."""

    setup: Setup | None
    """The models to begin loading."""
    warm: bool


class Paint(Value):
    setup: Setup
    order: Order
    question: str


class Describe(Value):
    setup: Setup
    file: Path
    question: str


@dataclass(frozen=True)
class Door:
    folder: Path

    @classmethod
    def in_cache(cls, cache: Path) -> "Door":
        """One for each choice of GPU."""
        card = quote(os.environ.get("CUDA_VISIBLE_DEVICES", "0"), safe="")
        return cls(cache / f"studio-{card}")

    @property
    def lock(self) -> Path:
        return self.folder / "lock"

    @property
    def address(self) -> Path:
        return self.folder / "address.json"

    @property
    def log(self) -> Path:
        return self.folder / "log"
