"""Keeps a folder and the database in step: edits go in as revisions, newer revisions come out."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from sayonce.domain.evidence import RESEARCH
from sayonce.domain.job import Job
from sayonce.domain.plan import Plan
from sayonce.domain.revision import PLAN, POST, REPORT, Revision, Source
from sayonce.errors import BusyError, ConflictError, SayonceError, WriteError
from sayonce.folders.finding import claim_folder, copy_in, find_copy
from sayonce.folders.marker import Marker
from sayonce.folders.reading import read_files, shows
from sayonce.rendering.bundle import Bundle
from sayonce.settings import Settings
from sayonce.store.jobs import Jobs
from sayonce.templating import Templates
from sayonce.text.files import write_whole

log = logging.getLogger(__name__)

_LOCK_SECONDS = 120


def open_folder(jobs: Jobs, job: Job, settings: Settings, out: Path | None = None) -> "Folder":
    """This machine's copy, or its copy in `out`: made if need be, and in step with the database."""
    with _syncing(jobs, job.id):
        path = copy_in(out, job) if out else find_copy(job, settings.out)
        path = path or claim_folder(out or settings.out, job.slug, job.id)
        jobs.remember_folder(job.id, path)
    folder = Folder(jobs, job.id, Bundle(path, Templates(settings.templates)))
    folder.sync()
    if job.record:
        folder.bundle.save_record(job.record)
    return folder


def store_edits(jobs: Jobs, job: Job, settings: Settings) -> None:
    """`open_folder`, for a command that has no reason to make a copy."""
    if find_copy(job, settings.out):
        open_folder(jobs, job, settings)


def store_all_edits(jobs: Jobs, settings: Settings) -> None:
    """Those in `settings.out` that no command has seen yet."""
    for post in settings.out.glob(f"*/{POST}"):
        marker = Marker.read(post.parent)
        if marker and Marker.is_older_than(post) and (job := jobs.find(marker.id)):
            try:
                open_folder(jobs, job, settings, settings.out)
            except SayonceError as error:  # one article's trouble must not hold up the others
                log.warning("%s", error)


@dataclass(frozen=True)
class Folder:
    jobs: Jobs
    job_id: str
    bundle: Bundle

    @property
    def path(self) -> Path:
        return self.bundle.folder

    def latest(self, name: str) -> Revision | None:
        return self.jobs.revisions(self.job_id).latest(name)

    def plan(self) -> Plan | None:
        """The latest plan, with any changes that a person has made."""
        revision = self.latest(PLAN)
        return self.bundle.read_plan(revision.text) if revision else None

    def sync(self) -> None:
        with _syncing(self.jobs, self.job_id):
            for name in (RESEARCH, PLAN, REPORT, POST):
                self._sync(name)

    def save(self, name: str, text: str, source: Source, after: int = 0, **more: Any) -> Revision:
        """`store`, and then bring the files up to it."""
        revision = self.store(name, text, source, after, **more)
        with _syncing(self.jobs, self.job_id):
            self._sync(name)
        return revision

    def store(
        self,
        name: str,
        text: str,
        source: Source,
        after: int = 0,
        images: Mapping[str, bytes] | None = None,
        feedback: str = "",
    ) -> Revision:
        """Add a revision made from revision `after`, which must still be the latest."""
        with _syncing(self.jobs, self.job_id):
            earlier = self._sync(name)
            files = {**(earlier.files if earlier else {}), **(images or {}), name: text.encode()}
            return self._add(name, files, source, after, feedback)

    def _sync(self, name: str) -> Revision | None:
        marker = Marker.read(self.path) or Marker(id=self.job_id)
        if marker.id != self.job_id:
            raise SayonceError(f"{self.path} was replaced by the article {marker.id}. Leave it be.")
        seen, latest = marker.revisions.get(name, 0), self.latest(name)
        stored = latest.files if latest else {}
        base = stored if latest and latest.number == seen else self._files_of(name, seen)
        found = read_files(self.path, name, stored)
        edited = {
            path: content
            for path, content in found.items()
            if content not in (base.get(path), stored.get(path))
            and not (path in stored and path not in base and self._was_stored(name, path, content))
        }
        clashing = [path for path in edited if base.get(path) != stored.get(path)]
        kept = " and ".join(str(self._set_aside(path)) for path in clashing)
        yours = f" Your version is kept as {kept}; carry your changes over." if kept else ""
        if accepted := {path: edited[path] for path in edited if path not in clashing}:
            latest = self._store(name, latest, found | stored | accepted)
        if latest is None:
            return None
        try:
            self._write(latest, found, seen)
            if latest.number != seen:
                marker.but(revisions=marker.revisions | {name: latest.number}).write(self.path)
        except WriteError as error:
            raise WriteError(
                f"{error} Revision {latest.number} of {name} is safe in the database, and "
                f"`sayonce export {self.job_id}` will write it.{yours}"
            ) from error
        if kept:
            raise ConflictError(
                f"{self.path / clashing[0]} was edited from revision {seen}, but there is a newer "
                f"one, and it now holds revision {latest.number}.{yours}"
            )
        return latest

    def _files_of(self, name: str, number: int) -> dict[str, bytes]:
        revision = self.jobs.revisions(self.job_id).get(name, number)
        return revision.files if revision else {}

    def _was_stored(self, name: str, path: str, content: bytes) -> bool:
        """An image stays on disk when the text stops showing it, and is then no edit."""
        earlier = takewhile(bool, (self._files_of(name, number) for number in count(1)))
        return any(files.get(path) == content for files in earlier)

    def _store(self, name: str, latest: Revision | None, files: dict[str, bytes]) -> Revision:
        if latest and _in_use(name, files) == latest.files:
            return latest
        revision = self._add(name, files, "person", latest.number if latest else 0)
        log.info("Stored your changes to %s as revision %d.", self.path / name, revision.number)
        return revision

    def _add(
        self, name: str, files: dict[str, bytes], source: Source, after: int, feedback: str = ""
    ) -> Revision:
        return self.jobs.revisions(self.job_id).add(
            name, _in_use(name, files), source, after, feedback
        )

    def _write(self, revision: Revision, found: Mapping[str, bytes], seen: int) -> None:
        for path, content in revision.files.items():
            if found.get(path) != content:
                write_whole(self.path / path, content)
        if revision.name == POST and (revision.number != seen or not self.bundle.page.exists()):
            self._write_history(revision.number)
            try:
                self.bundle.save_page(revision)
            except WriteError:
                raise  # so that the marker stays behind, and the page is tried again
            except SayonceError as error:  # the text is safe, and only its page is behind
                log.warning("%s was not renewed. %s", self.bundle.page, error)

    def _write_history(self, latest: int) -> None:
        for number in range(1, latest):
            if not (file := self.path / "history" / f"index-{number}.md").exists():
                write_whole(file, self._files_of(POST, number)[POST])

    def _set_aside(self, path: str) -> Path:
        file = self.path / path
        copies = (self.path / "history" / f"unmerged-{n}-{file.name}" for n in count(1))
        copy = next(copy for copy in copies if not copy.exists())
        write_whole(copy, file.read_bytes())
        return copy


def _in_use(name: str, files: dict[str, bytes]) -> dict[str, bytes]:
    text = files[name].decode()
    return {path: content for path, content in files.items() if path == name or shows(text, path)}


@contextmanager
def _syncing(jobs: Jobs, job_id: str) -> Iterator[None]:
    """Not the job's own lock, so that edits can be stored while it runs."""
    with jobs.database.lock(f"{job_id}-files", _LOCK_SECONDS) as won:
        if not won:
            raise BusyError(f"Another process is stuck saving {job_id}. Stop it.")
        yield
