"""figures and alt."""

import json
from pathlib import Path
from typing import Annotated

import typer

from sayonce.cli.options import AsJson, JobId, Language, LocalModel, Model, language_given
from sayonce.cli.output import printable, say
from sayonce.errors import SayonceError


def figures(
    job_id: JobId,
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="FIGURE", help="cover, or a figure's number. All by default."),
    ] = None,
    prompt: Annotated[str | None, typer.Option(help="Another scene, for one picture.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make an article's cover and figures again, and keep your own edits to its text."""
    import asyncio

    from sayonce.reillustrating import redo_figures
    from sayonce.service.pictures import remote_studio
    from sayonce.workspace import reopen_job

    jobs, job, settings = reopen_job(job_id)
    # As a person may name it: Cover, figure-2, images/figure-2.webp.
    wanted = [Path(name).stem.casefold().removeprefix("figure-") for name in names or ()]
    made = asyncio.run(redo_figures(jobs, job, settings, wanted, prompt, remote_studio(settings)))
    for figure in made:
        if figure.file:
            how = f"{figure.model}, seed {figure.seed}" if figure.model else "drawn"
            say(f"{figure.label}: {figure.file} ({how}). {figure.fault}".strip())
    if failed := [figure for figure in made if not figure.file]:
        labels = ", ".join(figure.label for figure in failed)
        raise SayonceError(f"Left unchanged: {labels}. {failed[0].fault}")
    if as_json:
        print(json.dumps([figure.model_dump() for figure in made], indent=2))


def alt(
    images: Annotated[list[Path], typer.Argument(help="JPEG, PNG, WebP, AVIF, GIF, TIFF or BMP.")],
    language: Language = None,
    context: Annotated[str, typer.Option(help="What the text around the pictures is about.")] = "",
    model: Model = None,
    local_model: LocalModel = None,
    as_json: AsJson = False,
) -> None:
    """Write alt text for any pictures, with a vision model on this machine."""
    import asyncio

    from sayonce.describing import describe_files
    from sayonce.settings import load_settings

    tag = language_given(language)
    settings = load_settings(model=model, local_model=local_model)
    alts = asyncio.run(describe_files(images, settings, tag, context))
    described = [{"file": str(file), "alt": alt} for file, alt in zip(images, alts, strict=True)]
    if as_json:
        print(json.dumps(described, indent=2))
    else:
        print("\n".join(printable(f"{each['file']}: {each['alt']}") for each in described))
