"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from sayonce.errors import SayonceError

JobId = Annotated[str, typer.Argument(metavar="ID", help="As `sayonce list` shows it.")]
Model = Annotated[
    str | None, typer.Option(help="A model on an OpenAI-compatible server (OPENAI_BASE_URL).")
]
LocalModel = Annotated[
    str | None, typer.Option(help="A Hugging Face name or a folder, to run on this machine.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON alone on standard output.")]
Language = Annotated[str | None, typer.Option(help="A name or a tag, as in pt-BR.")]
Out = Annotated[Path | None, typer.Option(help="The folder to use in place of outputs.")]

Topic = Annotated[str | None, typer.Argument(help="A title, a question or a paragraph.")]
BriefFile = Annotated[
    Path | None, typer.Option(help="A brief in YAML, JSON, or Markdown with front matter.")
]
Audience = Annotated[str | None, typer.Option(help="Who will read it.")]
Words = Annotated[str | None, typer.Option(help="300 to 20,000; 2,500 by default.")]
Keywords = Annotated[
    list[str] | None,
    typer.Option("--keywords", "--keyword", help="Search phrases, with commas between."),
]
MustCover = Annotated[list[str] | None, typer.Option(help="A subject to cover; repeatable.")]
Avoid = Annotated[list[str] | None, typer.Option(help="A subject to leave out; repeatable.")]
Sources = Annotated[
    list[str] | None, typer.Option("--source", help="A file, folder or URL to cite; repeatable.")
]
Tone = Annotated[str | None, typer.Option(help="How it should sound.")]
Notes = Annotated[str | None, typer.Option(help="Anything else the writer should know.")]


def language_given(flag: str | None) -> str:
    """The tag for --language, which is English if it is not given."""
    from sayonce.domain.language import language_tag

    try:
        return language_tag(flag or "en")
    except ValueError as error:
        raise SayonceError(f"{error}, with --language.") from error
