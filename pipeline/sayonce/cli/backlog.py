"""backlog run, list, approve and reject."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sayonce.cli.calendar import Ids, open_calendar
from sayonce.cli.options import AsJson, LocalModel, Model
from sayonce.cli.output import printable, say
from sayonce.errors import SayonceError

if TYPE_CHECKING:
    from sayonce.domain.entry import Entry, Stage

app = typer.Typer(help="Have topics proposed from the blog's objective.", no_args_is_help=True)


@app.command()
def run(model: Model = None, local_model: LocalModel = None, as_json: AsJson = False) -> None:
    """Run a round now: propose topics, drop what is covered, reorder, and take the top one."""
    import asyncio
    import secrets

    from sayonce.calendar.backlog.rounds import run_round

    opened = open_calendar(model=model, local_model=local_model)
    outcome = asyncio.run(run_round(*opened, name=secrets.token_hex(8)))
    for topic, fault in outcome.dropped.items():
        say(f"“{topic}” {fault}.", style="dim")
    say(outcome.summary)
    if as_json:
        proposed = list(map(_fields, outcome.proposed))
        taken = outcome.taken and _fields(outcome.taken)
        fields = {"proposed": proposed, "dropped": outcome.dropped, "taken": taken}
        print(json.dumps(fields, indent=2))
    else:
        _show(outcome.proposed)


@app.command("list")
def list_backlog(
    rejected: Annotated[bool, typer.Option("--rejected", help="List those instead.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the topics that wait, the top one first."""
    from sayonce.domain.entry import WAITING
    from sayonce.store.entries import Entries

    entries = Entries(open_calendar()[0].database)
    found = entries.at("rejected") if rejected else entries.at(*WAITING)
    found.sort(key=lambda entry: entry.rank)
    if as_json:
        print(json.dumps(list(map(_fields, found)), indent=2))
    elif found:
        _show(found)
    else:
        say("There are none. `sayonce backlog run` proposes topics.")


@app.command()
def approve(
    ids: Ids, topic: Annotated[str, typer.Option(help="Better words for the one topic.")] = ""
) -> None:
    """Let rounds take these topics into the calendar, one a round."""
    if topic and (len(ids) > 1 or not any(map(str.isalnum, topic))):
        raise SayonceError("--topic takes the new words for one id.")
    _answer(ids, "approved", " ".join(topic.split()))


@app.command()
def reject(ids: Ids) -> None:
    """Turn topics down. Nothing like them is proposed again."""
    _answer(ids, "rejected")


def _answer(ids: list[str], stage: "Stage", topic: str = "") -> None:
    from sayonce.domain.entry import BACKLOG
    from sayonce.store.entries import Entries

    with Entries(open_calendar()[0].database).changing(*BACKLOG) as stored:
        for key in ids:
            if (entry := stored.get(key)) is None:
                raise SayonceError(f"{key!r} is not in the backlog. See `sayonce backlog list`.")
            brief = entry.brief.but(topic=topic or entry.brief.topic)
            stored[key] = entry.but(stage=stage, brief=brief, note="")
    _show([stored[key] for key in ids])


def _fields(entry: "Entry") -> dict[str, Any]:
    fields = {"id": entry.id, "status": entry.status, "topic": entry.brief.topic}
    return fields | {"reason": entry.note or entry.reason}


def _show(entries: "list[Entry]") -> None:
    for entry in entries:
        print(printable("{id}  {status:<8}  {topic}\n    {reason}".format(**_fields(entry))))
