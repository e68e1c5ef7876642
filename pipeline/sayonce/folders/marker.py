"""The hidden file that says whose copy a folder is, and of which revisions."""

from pathlib import Path
from typing import Self

from pydantic import Field, ValidationError

from sayonce.domain.value import Value
from sayonce.text.files import write_whole

_FILE = ".sayonce.json"


class Marker(Value):
    id: str
    revisions: dict[str, int] = Field(default_factory=dict)
    """What each file was last brought up to. This tells an edited file from a stale one."""

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        try:
            return cls.model_validate_json((folder / _FILE).read_bytes())
        except (OSError, ValidationError):
            return None

    @staticmethod
    def is_older_than(file: Path) -> bool:
        return file.with_name(_FILE).stat().st_mtime_ns <= file.stat().st_mtime_ns

    def write(self, folder: Path) -> None:
        write_whole(folder / _FILE, self.model_dump_json() + "\n")
