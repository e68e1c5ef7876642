"""Options that several commands take."""

from typing import Annotated

import typer

JobId = Annotated[str, typer.Argument(metavar="ID", help="As `sayonce list` shows it.")]
Model = Annotated[
    str | None, typer.Option(help="A model on an OpenAI-compatible server (OPENAI_BASE_URL).")
]
LocalModel = Annotated[
    str | None, typer.Option(help="A Hugging Face name or a folder, to run on this machine.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON alone on standard output.")]
Language = Annotated[str | None, typer.Option(help="A name or a tag, as in pt-BR.")]
