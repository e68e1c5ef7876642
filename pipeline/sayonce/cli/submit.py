"""submit."""

import base64
import json
import secrets
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sayonce.cli import options
from sayonce.cli.output import say
from sayonce.errors import SayonceError

if TYPE_CHECKING:
    from sayonce.service.client import Client, Run

_POLL_SECONDS = 1
_PATIENCE_SECONDS = 600  # with a server that is down


def submit(
    topic: options.Topic = None,
    brief: options.BriefFile = None,
    audience: options.Audience = None,
    words: options.Words = None,
    keywords: options.Keywords = None,
    must_cover: options.MustCover = None,
    avoid: options.Avoid = None,
    tone: options.Tone = None,
    language: options.Language = None,
    notes: options.Notes = None,
    sources: options.Sources = None,
    publish_to: Annotated[
        list[str] | None, typer.Option(help="A target to publish it to; repeatable.")
    ] = None,
    publish_at: Annotated[
        str | None, typer.Option(help='Its date there, as in "2030-05-17 09:00 Europe/Berlin".')
    ] = None,
    approve_plan: Annotated[
        bool, typer.Option("--approve-plan", help="Wait for a person after the plan.")
    ] = False,
    approve_article: Annotated[
        bool, typer.Option("--approve-article", help="Wait for a person after the article.")
    ] = False,
    key: Annotated[
        str | None, typer.Option(help="The same key again gives the first run, not a new one.")
    ] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Stay until the article is done.")] = False,
    out: Annotated[
        Path | None, typer.Option(help="With --wait, the folder to fetch the article into.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Ask the service for an article: this machine's, or the one at PREFECT_API_URL."""
    from sayonce.cli.briefs import load_brief
    from sayonce.publishing.receipt import Receipt
    from sayonce.service.client import Client
    from sayonce.service.home import ServiceHome
    from sayonce.settings import load_settings

    if out and not wait:
        raise SayonceError("--out has nothing to fetch without --wait. Pass both.")
    settings = load_settings(out=out)
    wanted = load_brief(
        brief,
        topic=topic,
        audience=audience,
        words=words,
        keywords=keywords,
        must_cover=must_cover,
        avoid=avoid,
        tone=tone,
        language=language,
        notes=notes,
        sources=sources,
        publish_to=publish_to,
        publish_at=publish_at,
    )
    parameters = {
        "brief": wanted.model_dump(mode="json", exclude_defaults=True),
        "approve_plan": approve_plan,
        "approve_article": approve_article,
    }
    client = Client(ServiceHome(settings.home))
    key = key or secrets.token_hex(8)
    run, is_new = client.submit(parameters, key)
    say(f"Article {run.article_id}, in run {run.id}")
    if not is_new:
        say("That key was used before. This is its first run, and no new one was made.")
    result: dict[str, Any] = {"id": run.article_id, "run": run.id}
    if wait:
        try:
            _wait_for(client, run)
        except KeyboardInterrupt:
            say(f"The run goes on. To wait again, repeat this command with --key {key}")
            raise typer.Exit(130) from None
        files = client.artifact("files", run)
        result |= json.loads(files["text"]["run.json"])
        if out or not client.is_local:
            result["folder"] = str(_save(files, settings.out, wanted.topic))
        else:
            from sayonce.store.jobs import Jobs

            result["folder"] = str(Jobs.open(settings).get(run.article_id).folder)
        page = Path(result["folder"]) / "index.html"
        say(f"{result['status']}: {result['words']:,} words in {page}", style="bold")
        if wanted.publish_to and is_new:
            result["targets"] = json.loads(client.artifact("published", run))
            for receipt in map(Receipt.model_validate, result["targets"]):
                say(" ".join([receipt.summary(), *receipt.notes]))
    if as_json:
        print(json.dumps(result, indent=2))


def _wait_for(client: "Client", run: "Run") -> None:
    from sayonce.service.client import UnreachableError

    told, heard = "", time.monotonic()
    while not run.ended:
        news = run.state_name
        if run.gate:
            news = f"The {run.gate} waits. Read it with `sayonce approve {run.article_id} --show`."
        if news != told:
            say(told := news)
        time.sleep(_POLL_SECONDS)
        try:
            run, heard = client.run(run.id), time.monotonic()
        except UnreachableError:
            if time.monotonic() - heard > _PATIENCE_SECONDS:
                raise
    if run.state_type != "COMPLETED":
        raise SayonceError(f"{run.state_name}: {run.message}")


def _save(files: dict[str, Any], out: Path, topic: str) -> Path:
    from sayonce.folders import claim_folder, slug_of
    from sayonce.text.files import write_whole

    folder = claim_folder(out, slug_of(topic), job_id=None)
    images = {name: base64.b64decode(data) for name, data in files["base64"].items()}
    for name, content in (files["text"] | images).items():
        if not (folder / name).resolve().is_relative_to(folder):
            raise SayonceError(f"The server sent {name!r}, which lies outside {folder}.")
        write_whole(folder / name, content)
    return folder
