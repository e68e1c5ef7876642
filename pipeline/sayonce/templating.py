"""Jinja templates. A user's folder overrides any of ours by name."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sayonce.errors import SayonceError

if TYPE_CHECKING:
    from jinja2 import Environment

_PACKAGE = Path(__file__).parent
# A wheel carries the templates inside the package; a checkout keeps them at its top.
SHIPPED = next(
    folder
    for folder in (_PACKAGE / "templates", _PACKAGE.parents[1] / "templates")
    if folder.is_dir()
)


@cache
def _environment(overrides: Path | None) -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

    return Environment(
        loader=FileSystemLoader([overrides, SHIPPED] if overrides else [SHIPPED]),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


class Templates:
    def __init__(self, overrides: Path | None = None) -> None:
        self._overrides = overrides

    def compile_all(self) -> None:
        """Ahead of need, for a process that is waiting or is about to be forked."""
        from jinja2 import TemplateError

        environment = _environment(self._overrides)
        for name in environment.list_templates(["jinja", "html", "css", "md"]):
            with suppress(TemplateError, UnicodeError, OSError):  # `render` will name the fault
                environment.get_template(name)

    def render(self, name: str, /, **values: Any) -> str:
        from jinja2 import TemplateError

        try:
            return _environment(self._overrides).get_template(name).render(values).strip()
        except (TemplateError, UnicodeError) as error:
            raise SayonceError(f"The template {name} is faulty: {error}. Correct it.") from error
