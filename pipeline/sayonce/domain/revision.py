"""One stored state of a file that a person may edit."""

import hashlib
from pathlib import PurePath
from typing import Literal

from pydantic import field_validator

from sayonce.domain.value import Value

PLAN = "plan.json"
POST = "index.md"
REPORT = "report.html"

Source = Literal["write", "revise", "person"]
Verdict = Literal["waiting", "approved", "rejected"]


class Revision(Value):
    """Its files never change, so its number names exactly one text and its images."""

    name: str
    """PLAN, POST or REPORT. Each counts its own revisions, from 1."""
    number: int
    created: float
    source: Source
    files: dict[str, bytes]
    """The text under `name`, and the images that it shows, by their paths in the folder."""
    verdict: Verdict | None = None
    feedback: str = ""
    """What a person said of the revision before, which this one answers."""

    @field_validator("files")
    @classmethod
    def _stay_in_the_folder(cls, files: dict[str, bytes]) -> dict[str, bytes]:
        """Every machine that shares the database writes these paths to its disk."""
        for path in map(PurePath, files):
            if path.anchor or ".." in path.parts:
                raise ValueError(f"{path} is outside the article's folder")
        return files

    @property
    def text(self) -> str:
        return self.files[self.name].decode()

    @property
    def images(self) -> dict[str, bytes]:
        return {path: content for path, content in self.files.items() if path != self.name}

    @property
    def digest(self) -> str:
        listing = sorted((path, digest_of(content)) for path, content in self.files.items())
        return digest_of(repr(listing).encode())


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
