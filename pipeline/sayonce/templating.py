"""Jinja templates. A user's folder overrides any of ours by name."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, TemplateError, select_autoescape

from sayonce.errors import SayonceError

_PACKAGE = Path(__file__).parent
# A wheel carries the templates inside the package; a checkout keeps them at its top.
SHIPPED = next(
    folder
    for folder in (_PACKAGE / "templates", _PACKAGE.parents[1] / "templates")
    if folder.is_dir()
)


@cache
def _environment(overrides: Path | None) -> Environment:
    return Environment(
        loader=FileSystemLoader([overrides, SHIPPED] if overrides else [SHIPPED]),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


class Templates:
    def __init__(self, overrides: Path | None = None) -> None:
        self._environment = _environment(overrides)

    def render(self, name: str, /, **values: Any) -> str:
        try:
            return self._environment.get_template(name).render(values).strip()
        except TemplateError as error:
            raise SayonceError(f"The template {name} is faulty: {error}. Correct it.") from error
