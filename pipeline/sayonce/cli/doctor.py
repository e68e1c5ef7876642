"""doctor: checks the set-up, and says how to fix what is wrong."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from sayonce.cli.options import LocalModel, Model
from sayonce.cli.output import printable
from sayonce.errors import SayonceError, WriteError

if TYPE_CHECKING:
    from sayonce.settings import Settings

_GIB = 1024**3
_DOWNLOAD_GIB = 6


def doctor(model: Model = None, local_model: LocalModel = None) -> None:
    """Check the settings, the model, the GPU and the targets. Exits 1 if something needs fixing."""
    from sayonce.settings import load_settings

    try:
        settings = load_settings(model=model, local_model=local_model)
    except SayonceError as error:
        _report("FIX", "settings", str(error))
        raise typer.Exit(1) from None
    checks: dict[str, Callable[[Settings], str]] = {
        "settings": _settings,
        "database": _database,
        "outputs": _outputs,
        "model": _models,
        "GPU": _gpu,
    }
    checks |= {f"target {name}": partial(_target, name) for name in settings.targets}
    failed = False
    for name, check in checks.items():
        try:
            _report("ok", name, check(settings))
        except SayonceError as error:
            _report("FIX", name, str(error))
            failed = True
    raise typer.Exit(int(failed))


def _report(verdict: str, name: str, detail: str) -> None:
    print(f"{verdict:<4} {name:<9} {printable(detail)}")


def _settings(settings: "Settings") -> str:
    from sayonce.editing.checks import switched_on
    from sayonce.text.voice import measure_voice

    measure_voice(settings.style.voice_samples, "en")
    source = "sayonce.toml read" if Path("sayonce.toml").exists() else "no sayonce.toml here"
    return f"{source}; {len(switched_on(settings.checks))} checks on"


def _database(settings: "Settings") -> str:
    from sayonce.store.jobs import Jobs
    from sayonce.text.files import require_room

    jobs = Jobs.open(settings)
    require_room(settings.home)
    return jobs.database.name


def _outputs(settings: "Settings") -> str:
    from sayonce.text.files import require_room

    try:
        require_room(settings.out)
    except WriteError as error:
        raise SayonceError(f"{error} Or choose another with --out or SAYONCE_OUT.") from error
    return f"in {settings.out.resolve()}"


def _models(settings: "Settings") -> str:
    return "; ".join(
        (_server if model else _embedded)(settings.on(model))
        for model in dict.fromkeys(settings.models)
    )


def _embedded(settings: "Settings") -> str:
    from sayonce.runtime.checkpoint import converted_folder
    from sayonce.text.files import nearest_existing

    name = settings.local_model
    if converted_folder(name, settings.cache).exists():
        return _answers(settings)
    if (folder := Path(name)).is_absolute() and not (folder / "config.json").exists():
        raise SayonceError(f"{name} holds no config.json. Name a model's folder or its hub name.")
    if (free := shutil.disk_usage(nearest_existing(settings.cache)).free / _GIB) < _DOWNLOAD_GIB:
        raise SayonceError(
            f"{free:.1f} GiB is free, and {name} may need {_DOWNLOAD_GIB}. Free some."
        )
    return f"{name} is not set up yet; the first `sayonce write` fetches and converts it"


def _server(settings: "Settings") -> str:
    return _answers(settings.model_copy(update={"timeout": min(settings.timeout, 30)}))


def _answers(settings: "Settings") -> str:
    import asyncio

    from sayonce.llm.backend import Message, Request
    from sayonce.llm.connect import connect, model_name

    async def ping() -> None:
        async with connect(settings) as backend:
            hello = (Message(role="user", content="Reply with OK."),)
            await backend.complete(Request(messages=hello, max_tokens=16, temperature=0, seed=0))

    asyncio.run(ping())
    return f"{model_name(settings)} answers"


def _gpu(settings: "Settings") -> str:
    from sayonce.figures.studio.hardware import nvidia_card, unfit_because
    from sayonce.figures.studio.setup import DEFAULT_MODEL

    if (settings.image_model or "").casefold() == "none":
        return "image_model is none, so figures are drawn"
    if not settings.image_model and (reason := unfit_because()):
        return f"{reason}, so figures are drawn"
    card = nvidia_card()
    where = f"the {card.name}" if card else "this machine"
    return f"{settings.image_model or DEFAULT_MODEL} paints on {where}"


def _target(name: str, settings: "Settings") -> str:
    from sayonce.delivery import check_target

    return check_target(name, settings)
