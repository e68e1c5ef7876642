"""Finds a target in the settings, and its kind among ours and other packages'."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from pydantic import ValidationError

from sayonce.errors import SayonceError, explain, unknown_name
from sayonce.publishing.destination import Destination
from sayonce.settings import Settings
from sayonce.templating import Templates

GROUP = "sayonce.destinations"
_OURS = {
    "wordpress": "WordPress",
    "ghost": "Ghost",
    "hugo": "Hugo",
    "jekyll": "Jekyll",
    "site": "Site",
}


def choose_targets(names: Iterable[str], settings: Settings) -> list[str]:
    """Refuses a misspelt name before anything is written or sent."""
    typed = (name.strip() for each in names for name in each.split(","))
    chosen = list(dict.fromkeys(filter(None, typed)))
    if not settings.targets:
        raise SayonceError("There is no target. Add a [targets.NAME] table to sayonce.toml.")
    if not chosen:
        raise SayonceError(f"Say where to publish: {' or '.join(settings.targets)}, with --to.")
    for name in chosen:
        if name not in settings.targets:
            raise SayonceError(
                f"Cannot publish to an {unknown_name('target', name, settings.targets)}"
            )
    return chosen


@contextmanager
def open_target(name: str, settings: Settings) -> Iterator[Destination[Any]]:
    """Whatever goes wrong while it is open becomes an error of this target alone."""
    table = settings.targets[name]
    try:
        kind = _load(str(table.get("kind", "")))
        target = kind.table.model_validate(table)
    except ValueError as error:
        # Pydantic's own report quotes the values, and one may be a password in the wrong place.
        cause = explain(error) if isinstance(error, ValidationError) else error
        raise SayonceError(f"Bad [targets.{name}] in sayonce.toml: {cause}") from None
    try:
        with closing(kind(target, Templates(settings.templates))) as destination:
            yield destination
    except SayonceError:
        raise
    except OSError as error:
        raise SayonceError(f"{error}. Check the path and its permissions.") from error
    except Exception as error:  # a reply in another shape, or a bug in another package's kind
        raise SayonceError(
            f"An unexpected {type(error).__name__}: {error}. Is the target really {target.kind}?"
        ) from error


def _load(name: str) -> type[Destination[Any]]:
    kinds = {
        kind: EntryPoint(kind, f"{__package__}.kinds.{kind}:{title}", GROUP)
        for kind, title in _OURS.items()
    }
    if name not in kinds:
        kinds |= {entry.name: entry for entry in entry_points(group=GROUP)}
    if name not in kinds:
        raise ValueError(unknown_name("kind", name, kinds))
    try:
        kind = kinds[name].load()
    except (ImportError, AttributeError) as error:
        raise ValueError(f"the package that adds {name!r} is broken: {error}") from error
    if not (isinstance(kind, type) and issubclass(kind, Destination)):
        raise ValueError(f"{kinds[name].value} is no subclass of Destination")
    return kind
