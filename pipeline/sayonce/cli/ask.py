"""ask."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from sayonce.cli.options import AsJson, Language, LocalModel, Model, Sources, language_given
from sayonce.cli.output import printable, say
from sayonce.errors import SayonceError

if TYPE_CHECKING:
    from sayonce.domain.evidence import Note, Passage
    from sayonce.research.agent.trail import Step

Plugins = Annotated[
    list[str] | None,
    typer.Option("--plugin", help="The address of a plug-in or an OpenAPI service; repeatable."),
]

_LONGEST_QUESTION = 2000


def ask(
    question: Annotated[str, typer.Argument(help="One question.")],
    sources: Sources = None,
    plugins: Plugins = None,
    language: Language = None,
    model: Model = None,
    local_model: LocalModel = None,
    as_json: AsJson = False,
) -> None:
    """Answer a question from sources and tools, and show each step. Exits 1 if none answers it."""
    import asyncio

    from sayonce.research.agent.asking import answer
    from sayonce.research.tools.settings import plugins_at, tool_settings
    from sayonce.settings import load_settings

    question = " ".join(question.encode(errors="replace").decode().split())
    if not 0 < len(question) <= _LONGEST_QUESTION:
        raise SayonceError(f"Ask a question of 1 to {_LONGEST_QUESTION:,} characters.")
    tag = language_given(language)
    settings = load_settings(model=model, local_model=local_model)
    if not (tool_settings(settings).names_any or sources or plugins):
        say("Only the calculator is on. Pass --source or --plugin, or name tools in sayonce.toml.")
    steps: list[Step] = []

    def watch(step: "Step") -> None:
        _show(step, is_new_goal=not steps or steps[-1].goal != step.goal)
        steps.append(step)

    found = asyncio.run(
        answer(question, settings, tag, sources or (), plugins_at(plugins or ()), watch)
    )
    if as_json:
        notes = [note.model_dump() for note in found.notes]
        print(json.dumps({"notes": notes, "steps": list(map(_fields, steps))}, indent=2))
    elif found.notes:
        print(printable(_with_footnotes(found.notes)))
    if not found.notes:
        say("Nothing that was found answers the question.", style="yellow")
        raise typer.Exit(1)


def _show(step: "Step", is_new_goal: bool) -> None:
    lines = [("Goal", step.goal)] * is_new_goal + [("Thought", step.thought)] * bool(step.thought)
    tool = ".".join(filter(None, [step.within, step.call.name]))
    lines.append(("Action", f"{tool} {step.call.arguments}"))
    seen = [f"{_source(passage)}: {passage.text}" for passage in step.passages]
    lines += [("Observation", text) for text in seen or [step.error or "Nothing was found."]]
    for label, text in lines:
        style = {"Goal": "bold", "Observation": "yellow" if step.error else "dim"}.get(label)
        say(f"{label + ':':<13}{one_line(text, 300)}", style)


def one_line(text: str, width: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else f"{line[: width - 1]}…"


def _fields(step: "Step") -> dict[str, object]:
    call = {"tool": step.call.name, "arguments": step.call.arguments}
    return step.model_dump(exclude={"call"}) | call


def _with_footnotes(notes: "list[Note]") -> str:
    sources = list(dict.fromkeys(_cited(passage) for note in notes for passage in note.passages))
    paragraphs = []
    for note in notes:
        numbers = sorted({sources.index(_cited(passage)) + 1 for passage in note.passages})
        paragraphs.append(f"{note.text} {''.join(f'[{number}]' for number in numbers)}")
    footnotes = [f"[{number}] {source}" for number, source in enumerate(sources, 1)]
    return "\n\n".join([*paragraphs, "\n".join(footnotes)])


def _source(passage: "Passage") -> str:
    return f"{passage.title} ({passage.place})" if passage.place else passage.title


def _cited(passage: "Passage") -> str:
    return f"{_source(passage)} {passage.url}".strip()
