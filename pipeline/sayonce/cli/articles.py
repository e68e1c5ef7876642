"""list and show."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sayonce.cli.options import AsJson, JobId
from sayonce.cli.output import finding_lines, printable, say

if TYPE_CHECKING:
    from sayonce.domain.job import Job
    from sayonce.store.jobs import Jobs


def list_articles(
    limit: Annotated[int, typer.Option(min=1, help="How many to show.")] = 50,
    as_json: AsJson = False,
) -> None:
    """List articles, the newest first."""
    jobs = _jobs().newest(limit)
    if as_json:
        print(json.dumps([_summary(job) for job in jobs], indent=2))
    elif not jobs:
        say('No articles yet. Try: sayonce write "My topic"')
    else:
        for job in jobs:
            words = f"{job.record.words:,}" if job.record and job.record.words else "-"
            print(f"{job.id}  {job.date}  {job.status:<12}  {words:>6}  {printable(job.title)}")


def show(job_id: JobId, as_json: AsJson = False) -> None:
    """Show an article's status, what it used, and its open findings."""
    job = _jobs().get(job_id)
    if as_json:
        print(json.dumps(_summary(job), indent=2))
        return
    lines = [job.title, f"id      {job.id}", f"status  {job.status}", f"folder  {job.folder}"]
    if job.error:
        lines.append(f"error   {job.error}")
    if record := job.record:
        cost = "unknown" if record.total.cost is None else f"${record.total.cost:.4f}"
        lines += [
            f"model   {record.model}",
            f"words   {record.words:,} of {record.target_words:,}",
            f"cost    {cost}",
            "",
            "stage    calls  tokens in  tokens out  seconds",
            *(
                f"{name:<8}{used.calls:>6}{used.input_tokens:>11,}"
                f"{used.output_tokens:>12,}{used.seconds:>9.1f}"
                for name, used in {**record.stages, "total": record.total}.items()
            ),
            *finding_lines(job.folder / "index.md", record.findings),
        ]
    print(printable("\n".join(lines)))


def _jobs() -> "Jobs":
    from sayonce.settings import load_settings
    from sayonce.store.jobs import Jobs

    return Jobs(load_settings().home)


def _summary(job: "Job") -> dict[str, Any]:
    record = job.record.model_dump(mode="json") if job.record else {}
    return record | job.model_dump(
        mode="json", include={"id", "status", "title", "folder", "error"}
    )
