"""Reads what a person may have changed: a text, and the images that it shows."""

from collections.abc import Collection
from pathlib import Path
from urllib.parse import unquote

from sayonce.domain.revision import POST
from sayonce.errors import SayonceError
from sayonce.text.files import read_text

_MAX_BYTES = 20 * 1024 * 1024
_IMAGE_SUFFIXES = frozenset({".avif", ".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp"})


def read_files(folder: Path, name: str, stored: Collection[str]) -> dict[str, bytes]:
    """Those that exist of `name`, the images that it shows, and the `stored` paths."""
    text = _read_any_encoding(folder / name) if (folder / name).exists() else None
    candidates = _images_in(folder) if name == POST else []
    shown = [path for path in candidates if shows(text or "", path)]
    images = {
        path: read_bytes(folder / path)
        for path in sorted({*stored, *shown} - {name})
        # A link to a file elsewhere would get that file stored, and published.
        if (folder / path).is_file() and (folder / path).resolve().is_relative_to(folder.resolve())
    }
    return images if text is None else {name: text.encode()} | images


def shows(text: str, image: str) -> bool:
    """By name alone, so that it holds for front matter, Markdown and HTML, even malformed."""
    return image in text or image in unquote(text)


def _images_in(folder: Path) -> list[str]:
    return [
        file.relative_to(folder).as_posix()
        for file in folder.rglob("*")
        if file.suffix.lower() in _IMAGE_SUFFIXES and file.is_file()
    ]


def _read_any_encoding(file: Path) -> str:
    try:
        return read_bytes(file).decode("utf-8-sig")  # no guess, so our own text reads back exactly
    except UnicodeDecodeError:
        return read_text(file, _MAX_BYTES)


def read_bytes(file: Path) -> bytes:
    if file.stat().st_size > _MAX_BYTES:
        raise SayonceError(f"{file} is over the limit of {_MAX_BYTES >> 20} MB. Make it smaller.")
    return file.read_bytes()
