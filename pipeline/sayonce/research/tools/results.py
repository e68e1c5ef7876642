"""Turns whatever a tool returns into passages."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from sayonce.domain.evidence import Passage
from sayonce.llm.windows import windows
from sayonce.research.tools.tool import Arguments, ToolError
from sayonce.research.web.addresses import citable, with_citable_addresses
from sayonce.text.words import count_words

MOST_PASSAGES = 2000
_PASSAGE_TOKENS = 220
_PLACE_CHARACTERS = 120
_BARE_WORDS = 3
_ROOT = r"""(?<![^\s"'=])(?:file:/*|~|\.\.?|[A-Za-z]:)?[/\\]+(?=\S)"""
_FOLDERS = re.compile(_ROOT + r"(?:[^/\\\n]+[/\\]+)*")
_TEXTS, _TITLES, _ADDRESSES = ("text", "content", "snippet"), ("title", "name"), ("url", "link")


def passages_of(text: str, title: str, place: str = "", url: str = "") -> Iterator[Passage]:
    title, place, url = _one_line(title), _one_line(place), citable(url)
    for window in windows(text.encode(errors="ignore").decode(), _PASSAGE_TOKENS):
        if words := _one_line(window).removeprefix(". ").removeprefix("。"):
            yield Passage(title=title, place=place, url=url, text=words)


def read_result(texts: Iterable[str], title: str, name: str, arguments: Arguments) -> list[Passage]:
    """A list in JSON gives a passage a record, and a record with an address is cited by it."""
    # A footnote shows the arguments, and so a path among them loses its folders.
    given = _worded({key: _FOLDERS.sub("", _worded(value)) for key, value in arguments.items()})
    given = with_citable_addresses(given)
    place = ", ".join(filter(None, [_spaced(name), given]))[:_PLACE_CHARACTERS]
    found = (record for text in texts for record in _records(_parsed(text)))
    records = ({name: record} if _is_bare(record) else record for record in found)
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
    if _is_failure(value.get("error")) and not records:  # many plug-ins fail with status 200
        raise ToolError(_worded(value))
    shared = {name: member for name, member in value.items() if not _holds_records(member)}
    if len(_worded(shared)) > _PLACE_CHARACTERS or any(_field(r, _ADDRESSES) for r in records):
        return [shared, *records]
    return [shared | record for record in records] or [shared]


def _is_failure(error: Any) -> bool:
    """A number under that name is a margin of error, or a 0 for none."""
    return bool(error) and any(map(str.isalpha, _worded(error)))


def _is_bare(record: Any) -> bool:
    """Whether it is a figure or a name, which says nothing without the operation's name."""
    return not isinstance(record, dict) and count_words(_worded(record)[:200]) <= _BARE_WORDS


def _holds_records(value: Any) -> bool:
    return bool(value) and isinstance(value, list) and all(isinstance(v, dict) for v in value)


def _read(record: Any, title: str, place: str) -> Iterator[Passage]:
    if not (isinstance(record, dict) and (address := _field(record, _ADDRESSES))):
        return passages_of(_worded(record), title, place)
    facts = {name: value for name, value in record.items() if name not in _ADDRESSES}
    said = [name for name in facts if name not in _TITLES]
    text = _worded(facts[said[0]] if len(said) == 1 and said[0] in _TEXTS else facts)
    if citable(address):
        return passages_of(text, _field(record, _TITLES) or title, url=address)
    return passages_of(text, title, place)


def _field(record: dict[str, Any], names: tuple[str, ...]) -> str:
    return next((record[name] for name in names if isinstance(record.get(name), str)), "")


def _worded(value: Any) -> str:
    """JSON without its punctuation, which costs tokens and hides words from the embedder."""
    if isinstance(value, dict):
        fields = ((name, _nested(member)) for name, member in value.items())
        return "; ".join(f"{_spaced(name)}: {text}" for name, text in fields if text)
    if isinstance(value, list):
        return ", ".join(filter(None, map(_nested, value)))
    return "" if value is None else json.dumps(value) if isinstance(value, bool) else str(value)


def _nested(value: Any) -> str:
    text = _worded(value)
    return f"({text})" if text and isinstance(value, dict) else text


def _spaced(name: str) -> str:
    return name.replace("_", " ")


def _one_line(text: str) -> str:
    return " ".join(text.replace("\0", "").encode(errors="ignore").decode().split())
