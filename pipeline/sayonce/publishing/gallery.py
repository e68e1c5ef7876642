"""Gathers the images that a post shows. Nothing else, and nothing outside its folder."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from slugify import slugify

from sayonce.errors import SayonceError
from sayonce.imaging.reading import opened
from sayonce.imaging.web import for_the_web
from sayonce.publishing.post import Image, image_name

ImageReader = Callable[[str], bytes | None]
"""From a path inside the post's folder to the file's content, if there is such a file."""

_FORMATS = ("avif", "gif", "jpeg", "png", "webp")
_SVG = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<[?!][^>]*>\s*)*<svg[\s>]")


@dataclass
class Gallery:
    key: str
    file: Path
    read: ImageReader
    _by_content: dict[bytes, Image] = field(default_factory=dict)

    @property
    def images(self) -> dict[str, Image]:
        return {image.name: image for image in self._by_content.values()}

    def add(self, source: str, alt: str, stem: str = "") -> Image:
        path = PurePosixPath(posixpath.normpath(source.replace("\\", "/")))
        if path.is_absolute() or ".." in path.parts or re.match(r"\w+:", source):
            raise self._fault(source, "is outside its folder. Copy the image in, and name the copy")
        if (content := self.read(str(path))) is None:
            raise self._fault(source, "is not in its folder. Put it there, or correct the path")
        if content not in self._by_content:
            kind, size = self._measure(source, content)
            stem = stem or slugify(path.stem, max_length=40) or "image"
            name = image_name(self.key, stem, f".{kind.removesuffix('+xml')}", content)
            self._by_content[content] = Image(name, content, f"image/{kind}", alt, *size)
        return self._by_content[content]

    def _measure(self, source: str, content: bytes) -> tuple[str, tuple[int, int]]:
        if _SVG.match(content):
            return "svg+xml", (0, 0)
        if picture := for_the_web({source: content}).get(source):
            with opened(content) as image:
                kind = str(image.format).lower().replace("mpo", "jpeg")  # a phone's JPEG
                if kind in _FORMATS:
                    return kind, (picture.width, picture.height)
        raise self._fault(source, "is no whole AVIF, GIF, JPEG, PNG, SVG or WebP image")

    def _fault(self, source: str, cause: str) -> SayonceError:
        return SayonceError(f"{self.file} shows {source[:80]!r}, which {cause}.")
