"""list, show and export."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sayonce.cli.options import AsJson, JobId, Out
from sayonce.cli.output import finding_lines, printable, say
from sayonce.errors import WriteError

if TYPE_CHECKING:
    from sayonce.domain.job import Job
    from sayonce.settings import Settings
    from sayonce.store.jobs import Jobs


def list_articles(
    limit: Annotated[int, typer.Option(min=1, help="How many to show.")] = 50,
    as_json: AsJson = False,
) -> None:
    """List articles, the newest first."""
    jobs = _open()[0].newest(limit)
    if as_json:
        print(json.dumps([_summary(job) for job in jobs], indent=2))
    elif not jobs:
        say('No articles yet. Try: sayonce write "My topic"')
    else:
        for job in jobs:
            words = f"{job.record.words:,}" if job.record and job.record.words else "-"
            title = printable(job.title) + (f"  [{job.verdict}]" if job.verdict else "")
            print(f"{job.id}  {job.date}  {job.status:<12}  {words:>6}  {title}")


def show(job_id: JobId, as_json: AsJson = False) -> None:
    """Show an article's status, what it used, and its open findings."""
    from sayonce.domain.revision import POST
    from sayonce.folders.finding import find_copy
    from sayonce.workspace import account, reopen_job

    jobs, job, settings = reopen_job(job_id)
    _store_edits(jobs, job, settings)
    job = jobs.get(job_id).but(folder=find_copy(job, settings.out))
    if job.status in ("running", "interrupted"):  # it may not have written its record
        job = job.but(record=account(job, settings, jobs.journal(job.id).calls(), {}))
    latest = jobs.revisions(job.id).latest(POST)
    if as_json:
        print(json.dumps(_summary(job) | {"revision": latest and latest.number}, indent=2))
        return
    where = job.folder or f"none here; `sayonce export {job.id}` makes one"
    lines = [job.title, f"id      {job.id}", f"status  {job.status}", f"folder  {where}"]
    if latest:
        lines.append(f"text    revision {latest.number}, by {latest.source}")
    if job.verdict:
        lines.append(f"review  {job.verdict}")
    if job.error:
        lines.append(f"error   {job.error}")
    if record := job.record:
        lines += [
            f"model   {record.model}",
            f"words   {record.words:,} of {record.target_words:,}",
            f"cost    {record.total.price}",
            "",
            "stage    calls  tokens in  tokens out  seconds",
            *(
                f"{name:<8}{used.calls:>6}{used.input_tokens:>11,}"
                f"{used.output_tokens:>12,}{used.seconds:>9.1f}"
                for name, used in {**record.stages, "total": record.total}.items()
            ),
            *finding_lines((job.folder or Path()) / POST, record.findings),
        ]
    print(printable("\n".join(lines)))


def export(job_id: JobId, out: Out = None) -> None:
    """Make an article's folder on this machine, or bring it up to date. Prints its path."""
    from sayonce.domain.revision import POST
    from sayonce.folders import open_folder

    jobs, settings = _open()
    job = jobs.get(job_id)
    if out:
        _store_edits(jobs, job, settings)
    folder = open_folder(jobs, job, settings, out)
    latest = folder.latest(POST)
    say(f"Revision {latest.number} of {job.title}" if latest else f"{job.id} is not written yet.")
    print(folder.path)


def _open() -> tuple["Jobs", "Settings"]:
    from sayonce.settings import load_settings
    from sayonce.store.jobs import Jobs

    settings = load_settings()
    return Jobs.open(settings), settings


def _store_edits(jobs: "Jobs", job: "Job", settings: "Settings") -> None:
    """A copy that cannot be renewed must not stand between a person and the database."""
    from sayonce.folders import store_edits

    try:
        store_edits(jobs, job, settings)
    except WriteError as error:
        say(str(error), style="yellow")


def _summary(job: "Job") -> dict[str, Any]:
    record = job.record.model_dump(mode="json") if job.record else {}
    return record | job.model_dump(
        mode="json", include={"id", "status", "title", "folder", "error", "verdict"}
    )
