"""approve."""

import re
from typing import TYPE_CHECKING, Annotated

import typer

from sayonce.cli.output import printable, say
from sayonce.errors import SayonceError

if TYPE_CHECKING:
    from sayonce.service.client import Run
    from sayonce.service.names import Gate
    from sayonce.settings import Settings

_PICTURE_DATA = re.compile(r"(?<=\]\()data:image/[^)\s]+")


def approve(
    article: Annotated[
        str | None,
        typer.Argument(metavar="[ID]", help="The article's or the run's. Without it, list them."),
    ] = None,
    show: Annotated[bool, typer.Option("--show", help="Only print what waits.")] = False,
    changes: Annotated[str | None, typer.Option(help="Ask for changes, in words.")] = None,
    reject: Annotated[bool, typer.Option("--reject", help="End the run.")] = False,
    version: Annotated[
        str | None, typer.Option(help="Answer only if this version, from --show, still waits.")
    ] = None,
) -> None:
    """Approve, reject or ask for changes to a plan or an article that waits in the service."""
    from sayonce.service.client import Client
    from sayonce.service.home import ServiceHome
    from sayonce.settings import load_settings

    actions = show + reject + (changes is not None)
    if actions > 1:
        raise SayonceError("Pass only one of --show, --changes and --reject.")
    if actions and article is None:
        raise SayonceError("Name the article. `sayonce approve` alone lists those that wait.")
    if changes is not None and not changes.strip():
        raise SayonceError("--changes is empty. Say what should change.")
    settings = load_settings()
    client = Client(ServiceHome(settings.home))
    waiting = client.waiting()
    if article is None:
        for each in waiting:
            print(f"{each.article_id}  {each.gate:<7}  {printable(each.name)}")
        say(f"{len(waiting) or 'None'} waiting.")
        return
    run = next((run for run in waiting if article in (run.id, run.article_id)), None)
    if run is None or run.gate is None:
        raise SayonceError(f"{article} is not waiting. `sayonce approve` lists those that are.")
    if version and version != run.version:
        raise SayonceError(f"Version {version} no longer waits. Read the new one with --show.")
    if show:
        print(printable(_PICTURE_DATA.sub("", client.artifact(run.gate, run))))
        say(f"To approve this: sayonce approve {run.article_id} --version {run.version}")
    elif reject:
        client.answer(run, "reject", "")
        say(f"Rejected the {run.gate}.")
    else:
        edited = _store_edits(run, run.gate, settings)
        client.answer(run, "request changes" if changes else "approve", changes or "")
        if edited:
            say(f"The {run.gate} was edited after it was shown, so the run will show it again.")
        else:
            say("Asked for changes." if changes else f"Approved the {run.gate}.")


def _store_edits(run: "Run", gate: "Gate", settings: "Settings") -> bool:
    """Whether the text is no longer the one shown, with any edits made on this machine."""
    from sayonce.folders import store_edits
    from sayonce.service.names import GATED_FILE, version_of
    from sayonce.store.jobs import Jobs

    jobs = Jobs.open(settings)
    if (job := jobs.find(run.article_id)) is None:  # this machine only has the API
        return False
    store_edits(jobs, job, settings)
    latest = jobs.revisions(job.id).latest(GATED_FILE[gate])
    return not (latest and version_of(latest) == run.version)
