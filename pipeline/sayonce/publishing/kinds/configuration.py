"""The settings of a Hugo or a Jekyll site."""

import json
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from sayonce.errors import SayonceError
from sayonce.text.files import MAX_POST_BYTES, read_text


class Configuration:
    def __init__(self, files: Sequence[Path]) -> None:
        """A later file overrides an earlier one."""
        self.files = files
        self._settings: dict[str, tuple[Any, Path]] = {}
        for file in files:
            fields = {file.stem: _parse(file)} if file.stem == "languages" else _parse(file)
            self._settings |= {name: (value, file) for name, value in lowered(fields).items()}

    def get(self, name: str) -> Any:
        return self._settings.get(name.lower(), (None,))[0]

    def file_of(self, name: str) -> Path:
        return self._settings.get(name.lower(), (None, self.files[0]))[1]


def is_on(value: object) -> bool:
    return str(value).lower() in ("true", "yes", "on", "1")


def lowered(fields: object) -> dict[str, Any]:
    """Hugo takes a name in any letter case."""
    return {str(k).lower(): v for k, v in fields.items()} if isinstance(fields, dict) else {}


def _parse(file: Path) -> object:
    text = read_text(file, MAX_POST_BYTES)
    try:
        if file.suffix == ".toml":
            return tomllib.loads(text)
        # This loader takes Ruby's tags, and a name that is given twice, as Jekyll does.
        return json.loads(text) if file.suffix == ".json" else yaml.load(text, yaml.BaseLoader)
    except (ValueError, yaml.YAMLError) as error:
        cause = " ".join(str(error).split())[:200]
        raise SayonceError(f"Cannot tell from {file} what the site shows: {cause}") from error
