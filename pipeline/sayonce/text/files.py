"""Reads the text files that users bring, and writes files whole or not at all."""

import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from sayonce.errors import SayonceError, WriteError

MAX_POST_BYTES = 1024 * 1024
_ARTICLE_BYTES = 1024 * 1024  # with its figures, page and report
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\r?\n(.*?)^(?:---|\.\.\.)[ \t]*\r?$", re.DOTALL | re.M)


def read_text(file: Path, limit: int) -> str:
    try:
        with file.open("rb") as stream:
            data = stream.read(limit + 1)
    except OSError as error:
        raise SayonceError(f"Cannot read {file}: {error.strerror}. Check the path.") from error
    if len(data) > limit:
        raise SayonceError(f"{file} is over the limit of {limit // 1024:,} KB. Shorten it.")
    if (text := decode_text(data)) is None:
        raise SayonceError(
            f"{file} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8."
        )
    return text


def decode_text(data: bytes) -> str | None:
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    return None if match is None else str(match)


def write_whole(file: Path, content: str | bytes) -> None:
    partial = file.with_name(f".{file.name}.{os.getpid()}.partial")  # runs share the cache
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(file)
    except OSError as error:
        raise WriteError.at(file, error) from error
    finally:
        with suppress(OSError):
            partial.unlink()


def require_room(folder: Path) -> None:
    """Refuse now, and not once the model is paid, a folder that could not take an article."""
    try:
        with tempfile.TemporaryFile(dir=nearest_existing(folder)) as trial:
            trial.write(bytes(_ARTICLE_BYTES))
    except OSError as error:
        raise WriteError.at(f"in {folder}", error) from error


def nearest_existing(path: Path) -> Path:
    return next(each for each in (path.resolve(), *path.resolve().parents) if each.exists())


class _TextLoader(yaml.BaseLoader):
    """Keeps every scalar as text, so `no` stays a word and 3.10 a version."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            names = [key.value for key, _ in node.value]
            raise yaml.YAMLError(f"{max(names, key=names.count)!r} is given twice")
        return mapping


def read_yaml(text: str, file: Path) -> Any:
    try:
        return yaml.load(text, _TextLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"line {mark.line + 1}: {getattr(error, 'problem', '')}" if mark else str(error)
        raise SayonceError(
            f"{file} is not valid YAML ({cause.splitlines()[0]}). "
            "Indent with spaces, and put quotes around a value that holds a colon."
        ) from error


def split_front_matter(text: str, file: Path) -> tuple[dict[str, Any], str]:
    """The fields at the top of a Markdown file, and the rest of it."""
    if match := _FRONT_MATTER.match(text):
        fields = read_yaml("\n" + match[1], file) or {}  # the newline keeps line numbers true
        if isinstance(fields, dict):
            return fields, text[match.end() :].lstrip("\r\n")
    return {}, text
