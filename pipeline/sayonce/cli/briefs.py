"""Reads a brief from a file as a person would type it, and from flags."""

import json
import os
import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sayonce.calendar.reading.columns import field_named
from sayonce.calendar.reading.dates import read_lone_date
from sayonce.domain.brief import MAX_BRIEF_BYTES, Brief
from sayonce.errors import SayonceError, explain
from sayonce.text.files import read_text, read_yaml, split_front_matter

_FENCED = re.compile(r"\s*```\w*\n(.*)\n```\s*", re.DOTALL)


def load_brief(file: Path | None, keywords: list[str] | None = None, **flags: Any) -> Brief:
    """Flags override the file's fields."""
    flags["keywords"] = keywords and ",".join(keywords)  # each flag may hold several
    fields = _read_fields(file) if file else {}
    if file and isinstance(named := fields.get("sources"), list | str):
        lines = named.splitlines() if isinstance(named, str) else named
        fields["sources"] = [_beside(file, source) for source in lines]
    fields |= {name: value for name, value in flags.items() if value not in (None, [])}
    if "topic" not in fields and set(fields) <= set(Brief.model_fields):
        raise SayonceError('The brief has no topic. Give one, as in: sayonce write "My topic"')
    try:
        if isinstance(date := fields.get("publish_at"), str) and date.strip():
            fields["publish_at"] = read_lone_date(date)
        return Brief(**fields)
    except ValueError as error:
        cause = explain(error) if isinstance(error, ValidationError) else f"publish_at: {error}"
        raise SayonceError(f"Bad brief{f' in {file}' if file else ''}: {cause}") from error


def _beside(file: Path, source: object) -> object:
    """A brief's own folder comes before the working one."""
    near = isinstance(source, str) and source.strip() and file.parent / source.strip()
    return str(near.absolute()) if near and os.path.exists(near) else source  # noqa: PTH110


def _read_fields(file: Path) -> dict[str, Any]:
    text = _as_typed(read_text(file, MAX_BRIEF_BYTES))
    body = ""
    match file.suffix.lower():
        case ".md" | ".markdown":
            typed, body = split_front_matter(text, file)
        case ".json":
            try:
                typed = json.loads(text)
            except (ValueError, RecursionError) as error:
                raise SayonceError(f"{file} is not valid JSON: {error}. Correct it.") from error
        case _:
            typed = read_yaml(text, file) or {}
    if not isinstance(typed, dict):
        raise SayonceError(f"{file} is not a brief. It needs fields, such as `topic: ...`.")
    fields: dict[str, Any] = {}
    for label, value in typed.items():
        name = re.sub(r"[\s_-]+|(?<=[a-z])(?=[A-Z])", "_", label.strip()).lower()
        if (meant := field_named(name)) in Brief.model_fields:  # as in a calendar's header
            name = str(meant)
        if name in fields:
            raise SayonceError(f"{file} gives {name!r} twice. Keep one.")
        if value not in (None, "", "~", "null") or name == "topic":
            fields[name] = [_item(item) for item in value] if isinstance(value, list) else value
    if body.strip():
        notes = [str(fields.get("notes", "")), body]
        fields["notes"] = "\n\n".join(notes).strip()
    return fields


def _as_typed(text: str) -> str:
    """Without what editors, web pages and chats add: line endings, odd spaces, a code fence."""
    text = "\n".join(line.rstrip() for line in re.split(r"\r\n?|\n", text.replace("\xa0", " ")))
    return fenced[1] if (fenced := _FENCED.fullmatch(text)) else text


def _item(item: object) -> object:
    """YAML reads the list item `cost: who pays` as a mapping, but a person meant it as text."""
    if isinstance(item, dict) and all(isinstance(value, str) for value in item.values()):
        return ", ".join(f"{key}: {value}" for key, value in item.items())
    return item
