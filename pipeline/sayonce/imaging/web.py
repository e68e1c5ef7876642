"""A picture as a page needs it: its dimensions, and WebP copies in several widths."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from urllib.parse import quote

from PIL import ExifTags, Image

from sayonce.domain.revision import digest_of
from sayonce.imaging.encoding import Origin, as_webp, origin_of
from sayonce.imaging.reading import PictureError, as_shown, opened

COPIES = f"sized/{'[0-9a-f]' * 12}-*.webp"
_WIDTHS = (480, 840)
_WIDEST = 1600
_LONGEST_WEBP = 16_383
_TURNED = (5, 6, 7, 8)  # the EXIF orientations that swap width and height


@dataclass(frozen=True)
class WebPicture:
    content: bytes = field(repr=False)
    width: int
    height: int
    origin: Origin | None
    is_webp: bool
    can_resize: bool

    @cached_property
    def copies(self) -> dict[str, int]:
        """From each copy's path to its width. The path changes whenever the picture does."""
        if not self.can_resize:
            return {}
        widths = [width for width in _WIDTHS if width < self.width]
        if not self._is_its_own_widest:
            widths.append(min(self.width, _WIDEST))
        stem = f"sized/{digest_of(self.content)[:12]}"
        return {f"{stem}-{width}.webp": width for width in widths}

    def srcset(self, path: str) -> str:
        widths = self.copies | ({quote(path): self.width} if self._is_its_own_widest else {})
        return ", ".join(f"{address} {width}w" for address, width in widths.items())

    def copy(self, path: str) -> bytes:
        return _resized(self, self.copies[path])

    @property
    def _is_its_own_widest(self) -> bool:
        return self.is_webp and self.width <= _WIDEST


def for_the_web(images: Mapping[str, bytes]) -> dict[str, WebPicture]:
    """Those that Pillow can read. The rest, such as SVG, are shown as they are."""
    pictures = {}
    for path, content in images.items():
        with suppress(PictureError):
            pictures[path] = _measured(content)
    return pictures


def sized_copies(images: Mapping[str, bytes]) -> dict[str, bytes]:
    """Every file that a page's `srcset` names, besides the images themselves."""
    pictures = for_the_web(images).values()
    return {path: picture.copy(path) for picture in pictures for path in picture.copies}


@lru_cache(maxsize=32)
def _measured(content: bytes) -> WebPicture:
    with opened(content) as image:
        width, height = image.size
        image.draft(None, (1, 1))
        image.load()  # so that a damaged file is found out before a page counts on it
        if image.getexif().get(ExifTags.Base.Orientation) in _TURNED:
            width, height = height, width
        # A phone's JPEG has further frames too, but they are depth maps and previews.
        moves = getattr(image, "is_animated", False) and image.format != "MPO"
        can_resize = not moves and height * min(1, _WIDEST / width) <= _LONGEST_WEBP
        is_webp = image.format == "WEBP"
        return WebPicture(content, width, height, origin_of(image), is_webp, can_resize)


@lru_cache(maxsize=96)
def _resized(picture: WebPicture, width: int) -> bytes:
    """Cached, so that copies made while the text is being written are there for its page."""
    size = width, max(1, round(picture.height * width / picture.width))
    with opened(picture.content) as image:
        shown = as_shown(image, longest=2 * max(size))
    return as_webp(shown.resize(size, Image.Resampling.LANCZOS), picture.origin)
