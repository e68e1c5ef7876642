"""Finds this machine's copy of an article, or makes room for one."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from sayonce.domain.job import Job
from sayonce.errors import SayonceError
from sayonce.folders.marker import Marker

_SLUG_CHARACTERS = 60


def slug_of(topic: str) -> str:
    from slugify import slugify

    slug = slugify(
        topic[:500].replace("'", "").replace("’", ""),
        max_length=_SLUG_CHARACTERS,
        word_boundary=True,
        save_order=True,
    )
    return slug or "article"


def claim_folder(out: Path, slug: str, job_id: str | None) -> Path:
    """A new folder named for the slug, and marked as the job's if it is to be kept in step."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        for number in count(1):
            folder = out.resolve() / (slug + f"-{number}" * (number > 1))
            try:
                folder.mkdir()  # atomic, so two commands at once cannot take the same one
                break
            except FileExistsError:
                continue
    except OSError as error:
        raise SayonceError(
            f"Cannot make a folder in {out}: {error.strerror}. Choose another with --out."
        ) from error
    if job_id:
        with removed_on_failure(folder):
            Marker(id=job_id).write(folder)
    return folder


@contextmanager
def removed_on_failure(claimed: Path) -> Iterator[None]:
    """Or the next try would find its name taken, and have to number its slug."""
    try:
        yield
    except SayonceError:
        shutil.rmtree(claimed, ignore_errors=True)
        raise


def find_copy(job: Job, out: Path) -> Path | None:
    """The nearest: the working folder itself, then one in `out`, then the one last used."""
    return _first_copy(job, [Path.cwd()]) or copy_in(out, job) or _first_copy(job, [job.folder])


def copy_in(out: Path, job: Job) -> Path | None:
    usual = out.resolve() / job.slug
    return _first_copy(job, [usual]) or _first_copy(job, sorted(usual.parent.glob(f"{job.slug}*")))


def _first_copy(job: Job, folders: Iterable[Path | None]) -> Path | None:
    for folder in folders:
        if folder and (marker := Marker.read(folder)) and marker.id == job.id:
            return folder
    return None
