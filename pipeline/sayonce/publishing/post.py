"""A post, ready for any destination."""

import datetime
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePath

from markdown_it.tree import SyntaxTreeNode

from sayonce.domain.article import Picture
from sayonce.domain.revision import digest_of

_DIGEST_CHARACTERS = 12
_IMAGE_NAME = re.compile(r"(?<![a-z0-9-])[a-z0-9-]+-[0-9a-f]{12}\.(?:avif|gif|jpeg|png|svg|webp)\b")


@dataclass(frozen=True)
class Image:
    name: str
    """Ends in a digest, so that finding the name at a destination is finding the image."""
    content: bytes = field(repr=False)
    media_type: str
    alt: str
    width: int
    height: int


@dataclass(frozen=True)
class Post:
    key: str
    """Its identity. A destination stores it with the post, and finds the post by it."""
    title: str
    slug: str
    description: str
    language: str
    tags: tuple[str, ...]
    categories: tuple[str, ...]
    cover: Picture | None
    card: Picture | None
    """For social sites."""
    body: SyntaxTreeNode
    """Never changed in place. Its images, the cover and the card are given by `Image.name`."""
    images: Mapping[str, Image]
    date: datetime.datetime | None = None
    may_renumber: bool = False
    """Whether nobody chose its slug, so that a number may be added if that is taken."""
    slug_is_from_title: bool = False
    """If so, a copy keeps its slug when the title changes, and with it its address."""

    def goes_by(self, slug: str) -> bool:
        return bool(re.fullmatch(self.slug + r"(-\d+)?" * self.may_renumber, slug))


def marker_for(key: str) -> str:
    return f"<!-- sayonce:{key} -->"


def marked_key(html: str) -> str:
    found = re.search(marker_for(r"(\S+)"), html)
    return found[1] if found else ""


def image_name(key: str, stem: str, suffix: str, content: bytes) -> str:
    return f"{stem}-{digest_of(key.encode() + content)[:_DIGEST_CHARACTERS]}{suffix}"


def is_image_of(key: str, name: str, content: bytes) -> bool:
    """Whether a file is one of the post's images, exactly as it was published."""
    file = PurePath(name)
    return name == image_name(key, file.stem.rpartition("-")[0], file.suffix, content)


def names_of_images(text: str) -> list[str]:
    return _IMAGE_NAME.findall(text)


def distinct(*names: str) -> tuple[str, ...]:
    """Destinations take names that differ only in case for one."""
    first: dict[str, str] = {}
    for name in filter(None, names):
        first.setdefault(name.casefold(), name)
    return tuple(first.values())
