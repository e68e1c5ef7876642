"""Finds the files behind a brief's sources, within the limits and, if need be, one folder."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from sayonce.errors import SayonceError
from sayonce.research.sources.formats import MAX_SOURCE_BYTES, MEDIA_TYPES

log = logging.getLogger(__name__)

MAX_SOURCES = 5000
_URL = re.compile(r"https?://", re.IGNORECASE)
# Documents that a person would expect to be read. Pictures, scripts and the like pass unremarked.
_OTHER_DOCUMENTS = frozenset(
    {".csv", ".doc", ".epub", ".odt", ".pages", ".ppt", ".pptx", ".rtf", ".xls", ".xlsx"}
)


@dataclass(frozen=True)
class Access:
    """What a brief may read. The default, for one that came from elsewhere, is no file at all."""

    anywhere: bool = False
    """For the operator's own brief, whose URLs may be private addresses too."""
    folder: Path | None = None
    hosts: tuple[str, ...] = ()
    """The private hosts that any brief may reach."""

    def permits(self, path: Path) -> bool:
        """By where it really is, once links are followed. Hidden files hold keys and the like."""
        if self.anywhere or not self.folder:
            return self.anywhere
        real, root = _real(path), _real(self.folder)
        inside = real.relative_to(root).parts if real.is_relative_to(root) else ("..",)
        return not any(part.startswith(".") for part in inside)


@dataclass(frozen=True)
class File:
    name: str
    """From the folder that the brief names, so that no saved file holds an absolute path."""
    path: Path


def is_url(source: str) -> bool:
    return bool(_URL.match(source))


def anchored(source: str) -> str:
    """So that a job can be resumed from another working folder."""
    if is_url(source) or not source.strip():
        return source
    return str(Path(os.path.expanduser(source)).absolute())  # noqa: PTH111  (it never raises)


def list_sources(sources: Sequence[str], access: Access) -> list[File | str]:
    """Each file and URL. It opens none, so a brief that breaks a limit is refused at once."""
    found = (one for source in dict.fromkeys(sources) for one in _expand(source, access))
    listed = list(islice(found, MAX_SOURCES + 1))
    if len(listed) > MAX_SOURCES:
        raise SayonceError(
            f"The brief names over {MAX_SOURCES:,} sources, which is the limit. "
            "Name fewer, or smaller folders."
        )
    return listed


def _expand(source: str, access: Access) -> Iterator[File | str]:
    if is_url(source):
        yield source
        return
    if not (access.anywhere or access.folder):
        raise SayonceError(
            f"The source {source} is refused: a brief that is sent to the service reads files "
            "only under one folder. Set `folder` under [research] in the service's sayonce.toml."
        )
    path = Path(source) if access.anywhere else Path(access.folder or "", source)
    # Asked first, so that the answer does not tell which files exist elsewhere.
    if "\0" in source or not access.permits(path):
        raise SayonceError(
            f"The source {source!r} is hidden, or outside the folder that the service reads."
        )
    if not source.strip() or not os.path.exists(path):  # noqa: PTH110  (it never raises)
        raise SayonceError(
            f"The source {source!r} is not a file, a folder or an http(s) URL. Check the path."
        )
    for file in _walk(path) if path.is_dir() else [File(path.name, path)]:
        readable = access.permits(file.path) and os.path.isfile(file.path)  # noqa: PTH113
        if readable and file.path.stat().st_size > MAX_SOURCE_BYTES:
            raise SayonceError(
                f"The source {file.name} is over the limit of 50 MB. Split it, or leave it out."
            )
        yield file


def _walk(folder: Path) -> Iterator[File]:
    """In one order on every system. Links to folders are not followed, since they can loop."""
    label = Path(_real(folder).name)

    def passed_over(error: OSError) -> None:
        name = label / Path(error.filename).relative_to(folder)
        log.warning("Left out the folder %s: it cannot be opened (%s)", name, error.strerror)

    for parent, folders, names in os.walk(folder, onerror=passed_over):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        for name in sorted(names):
            path = Path(parent, name)
            is_document = path.suffix.lower() in {*MEDIA_TYPES, *_OTHER_DOCUMENTS}
            if is_document and not name.startswith((".", "~$")):  # the last is Word's lock file
                yield File((label / path.relative_to(folder)).as_posix(), path)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike `resolve`, it survives a loop of links
