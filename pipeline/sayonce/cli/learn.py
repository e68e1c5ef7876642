"""learn lessons, export, train and prompts."""

import importlib.util
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from sayonce.cli.options import LocalModel, Model
from sayonce.cli.output import printable, say
from sayonce.errors import SayonceError

if TYPE_CHECKING:
    from sayonce.learning.chains import Chat
    from sayonce.llm.gateway import Gateway
    from sayonce.settings import Settings

T = TypeVar("T")

app = typer.Typer(help="Learn from the changes that were made to articles.", no_args_is_help=True)
Force = Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")]


@app.command()
def lessons(model: Model = None, local_model: LocalModel = None) -> None:
    """Add what recent changes teach to the house lessons, which later articles follow."""
    from sayonce.learning.hindsight import gather_hindsight
    from sayonce.learning.lessons import learn_lessons
    from sayonce.settings import load_settings
    from sayonce.store.jobs import Jobs
    from sayonce.templating import Templates
    from sayonce.text.meaning import Embedder

    settings = load_settings(model=model, local_model=local_model)
    articles = gather_hindsight(Jobs.open(settings), settings)
    embedder = Embedder(articles[-1].brief.language, settings.cache)
    templates = Templates(settings.templates)
    added = _with_judge(
        settings,
        lambda judge: learn_lessons(articles, settings.lessons, judge, embedder, templates),
    )
    for lesson in added:
        print(printable(lesson))
    say(f"New lessons in {settings.lessons}: {len(added)}. Change or delete any that are wrong.")


@app.command()
def export(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Standard output by default.")
    ] = None,
    force: Force = False,
) -> None:
    """Write every change as a chain of hindsight, in the chat fine-tuning JSONL format."""
    from sayonce.learning.chains import as_jsonl
    from sayonce.settings import load_settings
    from sayonce.text.files import write_whole

    if output:
        _refuse_to_replace(output, force)
    chats = _chats(load_settings())
    if output:
        write_whole(output, as_jsonl(chats))
    else:
        print(as_jsonl(chats), end="")
    say(f"Chains written: {len(chats)}.")


@app.command()
def train(
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A new folder for the model.")
    ] = Path("house-model"),
    local_model: LocalModel = None,
    epochs: Annotated[int, typer.Option(min=1, max=100, help="Passes over the changes.")] = 2,
) -> None:
    """Fit a LoRA to the accepted texts, and leave a folder that --local-model loads."""
    from sayonce.settings import load_settings

    _require_extra("train", "peft")
    if output.exists():
        raise SayonceError(f"{output} exists. Name a new folder with --output.")
    settings = load_settings(local_model=local_model)
    chats = _chats(settings)
    from sayonce.learning import training

    losses = training.train(chats, settings.local_model, settings.cache, output, epochs)
    print(
        f"Loss on {losses.held_out} held-out passages: "
        f"{losses.before:.3f} before, {losses.after:.3f} after."
    )
    if not output.exists():
        raise SayonceError("The loss did not fall, so no model is kept. Try fewer --epochs.")
    say(f"Write with it: sayonce write TOPIC --local-model {output}")


@app.command()
def prompts(
    pairs: Annotated[
        Path, typer.Argument(help="JSON Lines, each with earlier, later and restates.")
    ],
    model: Model = None,
    local_model: LocalModel = None,
    force: Force = False,
) -> None:
    """Optimise the prompt that judges restatements, and keep it if it wins on held-out pairs."""
    from sayonce.learning.pairs import read_pairs
    from sayonce.settings import load_settings
    from sayonce.text.files import write_whole

    _require_extra("prompts", "dspy")
    settings, labelled = load_settings(model=model, local_model=local_model), read_pairs(pairs)
    folder = settings.templates or Path("sayonce-templates")
    _refuse_to_replace(file := folder / "prompts" / "restates.jinja", force)
    from sayonce.learning.prompts import optimise

    contest = _with_judge(settings, lambda judge: optimise(judge, labelled))
    print(
        f"Right on {contest.held_out} held-out pairs: "
        f"{contest.before:.0%} before, {contest.after:.0%} after."
    )
    if contest.after <= contest.before:
        say("The new prompt did not win, so nothing is written.")
        return
    write_whole(file, contest.template)
    hint = "" if settings.templates else f' To use it, put templates = "{folder}" in sayonce.toml.'
    say(f"Wrote {file}.{hint}")


def _chats(settings: "Settings") -> list["Chat"]:
    from sayonce.learning.chains import chats_of
    from sayonce.learning.hindsight import gather_hindsight
    from sayonce.store.jobs import Jobs
    from sayonce.templating import Templates

    articles, templates = (
        gather_hindsight(Jobs.open(settings), settings),
        Templates(settings.templates),
    )
    return [chat for article in articles for chat in chats_of(article, templates)]


def _with_judge(settings: "Settings", work: Callable[["Gateway"], Awaitable[T]]) -> T:
    import asyncio

    from sayonce.llm.roles import gateway_for_one_task

    async def run() -> T:
        async with gateway_for_one_task("learn", settings) as gateway:
            return await work(gateway.judge)

    return asyncio.run(run())


def _refuse_to_replace(file: Path, force: bool) -> None:
    if file.exists() and not force:
        raise SayonceError(f"{file} exists. Pass --force to replace it.")


def _require_extra(extra: str, module: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise SayonceError(
            f"This needs {module}. In a clone, run: uv run --extra {extra} sayonce ..."
        )
