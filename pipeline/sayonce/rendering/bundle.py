"""What is read and rendered from the files in an article's folder."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from sayonce.domain.plan import Plan
from sayonce.domain.record import Record
from sayonce.domain.revision import PLAN, POST, Revision
from sayonce.errors import SayonceError, explain
from sayonce.templating import Templates
from sayonce.text.files import write_whole


@dataclass(frozen=True)
class Bundle:
    folder: Path
    templates: Templates

    @property
    def post(self) -> Path:
        return self.folder / POST

    @property
    def page(self) -> Path:
        return self.folder / "index.html"

    def read_plan(self, text: str) -> Plan:
        try:
            return Plan.model_validate_json(text)
        except ValidationError as error:
            raise SayonceError(
                f"Correct {self.folder / PLAN}, then resume: {explain(error)}"
            ) from error

    def save_page(self, revision: Revision) -> None:
        from sayonce.rendering.page import render_page, shown_images
        from sayonce.rendering.post import read_post

        article = read_post(revision.text, self.post)
        self._save_copies(shown_images(article, revision.images))
        write_whole(self.page, render_page(article, self.templates, revision.images))

    def _save_copies(self, images: Mapping[str, bytes]) -> None:
        """Those that the page's `srcset` needs, and none that an earlier picture left."""
        from sayonce.imaging.web import COPIES, for_the_web

        pictures = for_the_web(images).values()
        wanted = {self.folder / path: (each, path) for each in pictures for path in each.copies}
        for file in self.folder.glob(COPIES):
            if file not in wanted:
                file.unlink()
        for file, (picture, path) in wanted.items():
            if not file.exists():
                write_whole(file, picture.copy(path))

    def save_record(self, record: Record) -> Record:
        """Write run.json if it is behind. Returns the record, naming this copy as its folder."""
        record = record.but(folder=_relative(self.folder))
        file = self.folder / "run.json"
        with suppress(OSError, ValidationError):
            if Record.model_validate_json(file.read_bytes()).but(folder=record.folder) == record:
                return record
        write_whole(file, record.model_dump_json(indent=2) + "\n")
        return record


def _relative(folder: Path) -> str:
    try:
        return Path(os.path.relpath(folder)).as_posix()
    except ValueError:  # on another Windows drive
        return folder.name
