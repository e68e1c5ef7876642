"""write and resume."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sayonce.cli.options import (
    AsJson,
    Audience,
    Avoid,
    BriefFile,
    JobId,
    Keywords,
    Language,
    LocalModel,
    Model,
    MustCover,
    Notes,
    Out,
    Sources,
    Tone,
    Topic,
    Words,
)
from sayonce.cli.output import finding_lines, say

if TYPE_CHECKING:
    from sayonce.domain.job import Job
    from sayonce.settings import Settings
    from sayonce.store.jobs import Jobs


def write(
    topic: Topic = None,
    brief: BriefFile = None,
    audience: Audience = None,
    words: Words = None,
    keywords: Keywords = None,
    must_cover: MustCover = None,
    avoid: Avoid = None,
    tone: Tone = None,
    language: Language = None,
    notes: Notes = None,
    sources: Sources = None,
    model: Model = None,
    local_model: LocalModel = None,
    effort: Annotated[
        Literal["quick", "standard", "thorough"] | None,
        typer.Option(help="How broadly to search for a plan."),
    ] = None,
    out: Out = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**63 - 1, help="Send the same requests every time.")
    ] = None,
    plan_only: Annotated[
        bool, typer.Option("--plan-only", help="Stop after plan.json, so that you can change it.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write an article from a topic or a brief."""
    from sayonce.cli.briefs import load_brief
    from sayonce.settings import load_settings

    settings = load_settings(model=model, local_model=local_model, effort=effort, out=out)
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
    )
    from sayonce.store.jobs import Jobs
    from sayonce.workspace import create_job

    jobs = Jobs.open(settings)
    _run(jobs, create_job(jobs, wanted, settings, seed, own=True), settings, plan_only, as_json)


def resume(
    job_id: JobId, model: Model = None, local_model: LocalModel = None, as_json: AsJson = False
) -> None:
    """Go on with an article that was planned, interrupted, capped or failed."""
    from sayonce.workspace import reopen_job

    _run(*reopen_job(job_id, model=model, local_model=local_model), False, as_json)


def _run(jobs: "Jobs", job: "Job", settings: "Settings", plan_only: bool, as_json: bool) -> None:
    import asyncio

    from sayonce.cli.progress import progress_rows
    from sayonce.errors import DeadEndError, SayonceError
    from sayonce.llm.connect import model_name
    from sayonce.run import run_job

    go_on = f"`sayonce resume {job.id}`"
    if not job.written:
        say(f"Article {job.id}, on {model_name(settings)}")
    try:
        with progress_rows() as step:
            record = asyncio.run(run_job(jobs, job.id, settings, step, plan_only))
    except KeyboardInterrupt:
        say(f"Stopped. {go_on} goes on from here.")
        raise typer.Exit(130) from None
    except DeadEndError:
        raise
    except SayonceError as error:
        raise SayonceError(f"{error} Then run {go_on}.") from error
    folder = Path(record.folder)
    if record.status == "planned":
        say(f"Planned. Change {folder / 'plan.json'} if you like, then run {go_on}.")
    else:
        for line in finding_lines(folder / "index.md", record.findings):
            say(line, style="yellow")
        say(f"{record.status}: {record.words:,} words in {folder / 'index.html'}", style="bold")
        if job.brief.publish_to:  # only a flow knows whether somebody has to approve it first
            say(f"`sayonce publish {job.id}` sends it to {', '.join(job.brief.publish_to)}.")
    if as_json:
        print(record.model_dump_json(indent=2))
