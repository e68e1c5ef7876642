"""Turns whatever a tool returns into passages."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from sayonce.domain.evidence import Passage
from sayonce.llm.windows import windows
from sayonce.research.tools.tool import Arguments
from sayonce.research.web.addresses import citable

MOST_PASSAGES = 2000
_PASSAGE_TOKENS = 220
_PLACE_CHARACTERS = 120
_FOLDERS = re.compile(r"(?:file://|(?<![^\s\"'=])(?:~|\.\.?|[A-Za-z]:)?)[/\\](?:[^/\\\n]+[/\\]+)+")
_TEXTS, _TITLES, _ADDRESSES = ("text", "content", "snippet"), ("title", "name"), ("url", "link")


def passages_of(text: str, title: str, place: str = "", url: str = "") -> Iterator[Passage]:
    title, place, url = _one_line(title), _one_line(place), citable(url)
    for window in windows(text.encode(errors="ignore").decode(), _PASSAGE_TOKENS):
        if words := _one_line(window).removeprefix(". "):
            yield Passage(title=title, place=place, url=url, text=words)


def read_result(texts: Iterable[str], title: str, arguments: Arguments) -> list[Passage]:
    """A list in JSON gives a passage a record, and a record with an address is cited by it."""
    # A footnote shows the arguments, and so a path among them loses its folders.
    place = _FOLDERS.sub("", _worded(arguments))[:_PLACE_CHARACTERS]
    records = (record for text in texts for record in _records(_parsed(text)))
    passages = (passage for record in records for passage in _read(record, title, place))
    return list(islice(passages, MOST_PASSAGES))


def _parsed(text: str) -> Any:
    try:
        # Numbers stay as they were written: 1.10 may be a version.
        return json.loads(text, parse_float=str, parse_int=str)
    except (ValueError, RecursionError):
        return text


def _records(value: Any) -> list[Any]:
    """A listed record takes along a few words from around it, such as a forecast's city."""
    if _holds_records(value):
        return list(value)
    if not isinstance(value, dict):
        return [value]
    if set(value) == {"result"}:  # how MCP wraps what is not an object
        return _records(value["result"])
    records = [record for member in value.values() if _holds_records(member) for record in member]
    shared = {name: member for name, member in value.items() if not _holds_records(member)}
    if len(_worded(shared)) > _PLACE_CHARACTERS or any(_field(r, _ADDRESSES) for r in records):
        return [shared, *records]
    return [shared | record for record in records] or [shared]


def _holds_records(value: Any) -> bool:
    return bool(value) and isinstance(value, list) and all(isinstance(v, dict) for v in value)


def _read(record: Any, title: str, place: str) -> Iterator[Passage]:
    if not (isinstance(record, dict) and (url := citable(_field(record, _ADDRESSES)))):
        return passages_of(_worded(record), title, place)
    facts = {name: value for name, value in record.items() if name not in _ADDRESSES}
    if len(said := [name for name in facts if name not in _TITLES]) == 1 and said[0] in _TEXTS:
        return passages_of(_worded(facts[said[0]]), _field(record, _TITLES) or title, url=url)
    return passages_of(_worded(facts), _field(record, _TITLES) or title, url=url)


def _field(record: dict[str, Any], names: tuple[str, ...]) -> str:
    return next((record[name] for name in names if isinstance(record.get(name), str)), "")


def _worded(value: Any) -> str:
    """JSON without its punctuation, which costs tokens and hides words from the embedder."""
    if isinstance(value, dict):
        fields = ((name, _nested(member)) for name, member in value.items())
        return "; ".join(f"{name.replace('_', ' ')}: {text}" for name, text in fields if text)
    if isinstance(value, list):
        return ", ".join(filter(None, map(_nested, value)))
    return "" if value is None else json.dumps(value) if isinstance(value, bool) else str(value)


def _nested(value: Any) -> str:
    text = _worded(value)
    return f"({text})" if text and isinstance(value, dict) else text


def _one_line(text: str) -> str:
    return " ".join(text.replace("\0", "").encode(errors="ignore").decode().split())
