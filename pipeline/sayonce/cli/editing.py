"""check, edit and revise."""

import json
from pathlib import Path
from typing import Annotated

import typer

from sayonce.cli.options import AsJson, JobId, Language, LocalModel, Model
from sayonce.cli.output import finding_lines, print_diff, say
from sayonce.errors import SayonceError

Post = Annotated[Path, typer.Argument(help="Any Markdown post.")]


def check(file: Post, language: Language = None, as_json: AsJson = False) -> None:
    """List a post's faults, without a language model. Exits 1 if there are any."""
    from sayonce.posts import check_post, open_post
    from sayonce.settings import load_settings

    settings = load_settings()
    findings = check_post(open_post(file, settings, language), settings)
    if as_json:
        shown = {"check", "line", "quote", "message"}
        print(json.dumps({"findings": [f.model_dump(include=shown) for f in findings]}, indent=2))
    elif findings:
        print("\n".join(finding_lines(file, findings)))
    else:
        say("No findings.")
    raise typer.Exit(1 if findings else 0)


def edit(
    file: Post,
    output: Annotated[Path, typer.Option("--output", "-o", help="A new file for the result.")],
    force: Annotated[
        bool, typer.Option("--force", help="Replace the output if it exists.")
    ] = False,
    language: Language = None,
    model: Model = None,
    local_model: LocalModel = None,
) -> None:
    """Patch a post's faults, and show the diff. Adds no claim of its own."""
    import asyncio

    from sayonce.posts import edit_post, open_post
    from sayonce.settings import load_settings
    from sayonce.text.files import require_room, write_whole

    if output.is_dir():
        raise SayonceError(f"{output} is a folder. Name a file.")
    if output.exists() and not force:
        raise SayonceError(f"{output} exists. Name a new file, or pass --force to replace it.")
    require_room(output.parent)
    settings = load_settings(model=model, local_model=local_model)
    subject = open_post(file, settings, language)
    edited = asyncio.run(edit_post(subject, settings))
    write_whole(output, edited.markdown)
    print_diff(subject.document.source, edited.markdown, file, output)
    for line in finding_lines(output, edited.open_findings):
        say(line, style="yellow")
    kept = sum(not patch.lesson for round_ in edited.rounds for patch in round_.patches)
    say(f"Wrote {output}. Patches kept: {kept}. Findings open: {len(edited.open_findings)}.")


def revise(
    job_id: JobId,
    instruction: Annotated[str, typer.Argument(help="What should change.")],
    section: Annotated[
        int, typer.Option(help="1 is the first ## heading, and 0 the introduction.")
    ],
    model: Model = None,
    local_model: LocalModel = None,
) -> None:
    """Change one section of an article, and keep your own edits to the rest."""
    import asyncio

    from sayonce.revising import revise_section
    from sayonce.workspace import reopen_job

    jobs, job, settings = reopen_job(job_id, model=model, local_model=local_model)
    before, after = asyncio.run(revise_section(jobs, job, settings, section, instruction))
    print_diff(before, after, Path("index.md"), Path("index.md"))
    say(f"Revised index.md in {jobs.get(job.id).folder}. The version before is in history/.")
