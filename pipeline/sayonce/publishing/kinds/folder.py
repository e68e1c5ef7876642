"""What the destinations that are folders on this machine share."""

import datetime
import os
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from pydantic import field_validator

from sayonce.domain.publication import Fields
from sayonce.errors import SayonceError
from sayonce.publishing.destination import Copy, Destination, Target
from sayonce.publishing.post import Image, Post, is_image_of, names_of_images
from sayonce.text.files import write_whole


class FolderTarget(Target):
    path: Path

    @field_validator("path")
    @classmethod
    def _anchor(cls, path: Path) -> Path:
        return path.expanduser().resolve()


T = TypeVar("T", bound=FolderTarget)


class FolderDestination(Destination[T]):
    """A post is one file, written last and whole, and a folder of the images that it names."""

    lag = 0

    @property
    def address(self) -> str:
        return str(self.target.path)

    @abstractmethod
    def images_folder(self, post: Post, copy: Copy | None) -> Path: ...

    def find_image(
        self, post: Post, image: Image, copy: Copy | None, since: datetime.datetime
    ) -> Path | None:
        file = self.images_folder(post, copy) / image.name
        return file if file.is_file() and file.read_bytes() == image.content else None

    def upload(self, post: Post, image: Image, copy: Copy | None) -> Path:
        write_whole(file := self.images_folder(post, copy) / image.name, image.content)
        return file

    def require_writable(self) -> None:
        path = self.target.path
        nearest = next(folder for folder in (path, *path.parents) if folder.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise SayonceError(f"Cannot write in {nearest}. Correct the target's path.")


def images_in(folder: Path, key: str) -> Iterator[Path]:
    """The post's own, as they were published. Any other file there is somebody else's."""
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    return (
        file
        for file in files
        if names_of_images(file.name) and is_image_of(key, file.name, file.read_bytes())
    )


def lacking(text: str, intact: Iterable[str]) -> Fields:
    """The images that the text names, and that are not among the intact ones."""
    names = sorted(set(names_of_images(text)).difference(intact))
    return {"images that were changed or removed": "\n".join(names)}


def remove_unshown(images: Iterable[Path], text: str) -> None:
    for file in images:
        if file.name not in text:
            file.unlink()
