"""Front matter as blog engines write it, in YAML or in TOML."""

import re
import tomllib
from pathlib import Path
from typing import Any

import yaml

from sayonce.errors import SayonceError
from sayonce.text.files import split_front_matter

_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)


class _Dumper(yaml.SafeDumper):
    """Quotes every value: Go, Ruby and Python disagree on what `no`, `y` or `1e3` are."""

    def represent_mapping(self, tag: str, mapping: Any, flow_style: Any = None) -> yaml.MappingNode:
        node = super().represent_mapping(tag, mapping, flow_style)
        for name, _ in node.value:
            name.style = None
        return node

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(
    str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, "'")
)


def with_front_matter(fields: dict[str, Any], body: str) -> str:
    matter = yaml.dump(fields, None, _Dumper, sort_keys=False, allow_unicode=True, width=1e9)
    return f"---\n{matter}---\n\n{body}"


def read_front_matter(text: str, file: Path) -> tuple[dict[str, Any], str]:
    """The fields, with every scalar as text, and the rest."""
    matter = _MATTER.match(text)
    if not matter or matter[1] == "---":
        return split_front_matter(text, file)
    try:
        return _as_text(tomllib.loads(matter[2], parse_float=str)), text[matter.end() :]
    except tomllib.TOMLDecodeError as error:
        raise SayonceError(f"The front matter of {file} is not valid TOML: {error}.") from error


def lines_of(text: str) -> list[str]:
    """Of the front matter, as they are written."""
    return matter[2].splitlines() if (matter := _MATTER.match(text)) else []


def peek(name: str, text: str) -> str:
    """A field of one word, however faulty the rest of the front matter is."""
    field = re.compile(rf"{name}\s*[:=]\s*[\"']?([^\s\"']+)")
    return next((found[1] for line in lines_of(text) if (found := field.match(line))), "")


def _as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _as_text(each) for name, each in value.items()}
    return list(map(_as_text, value)) if isinstance(value, list) else str(value)
