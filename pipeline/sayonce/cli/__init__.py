"""The command line. Each command imports what it needs, so that --help is quick."""

import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from sayonce.cli import (
    approve,
    articles,
    ask,
    backlog,
    calendar,
    doctor,
    editing,
    learn,
    pictures,
    publish,
    serve,
    submit,
    tools,
    writing,
)
from sayonce.cli.output import MessageHandler, say
from sayonce.errors import SayonceError

_OBJECTS_BETWEEN_COLLECTIONS = 200_000

app = typer.Typer(
    help="Turn a topic brief into a long-form article that says everything once.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(writing.write)
app.command()(writing.resume)
app.command("list")(articles.list_articles)
app.command()(articles.show)
app.command()(articles.export)
app.command()(editing.check)
app.command()(editing.edit)
app.command()(editing.revise)
app.command()(pictures.figures)
app.command()(pictures.alt)
app.command()(ask.ask)
app.add_typer(tools.app, name="tools")
app.command()(publish.publish)
app.add_typer(calendar.app, name="calendar")
app.add_typer(backlog.app, name="backlog")
app.add_typer(learn.app, name="learn")
app.command()(serve.serve)
app.command()(serve.paint)
app.command()(submit.submit)
app.command()(approve.approve)
app.command()(doctor.doctor)


def main() -> None:
    # Imports make objects that last, and searching those for garbage took a third of a start.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    # NumPy's products here are small, and its threads would spin long after each.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with as_command():
        app()


@contextmanager
def as_command() -> Iterator[None]:
    """Sets the output up, and ends a failure that the user can act on with one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows would take only its code page
    log = logging.getLogger("sayonce")
    log.handlers = [MessageHandler()]
    log.setLevel(logging.INFO)
    try:
        yield
    except (SayonceError, OSError) as error:
        say(f"Error: {' '.join(str(error).split())}", style="red")
        sys.exit(2)  # 1 is for `check` with findings
