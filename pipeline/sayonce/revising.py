"""Changes one section of a written article, with any edits that a person has made."""

from functools import partial

from sayonce.domain.job import Job
from sayonce.domain.plan import Plan
from sayonce.domain.revision import POST
from sayonce.editing.checks import switched_on
from sayonce.editing.loop import Editor
from sayonce.editing.subject import Subject
from sayonce.errors import SayonceError
from sayonce.folders import open_folder
from sayonce.llm.backend import Reply
from sayonce.llm.desk import Desk
from sayonce.llm.gateway import Shape, UnusableReplyError
from sayonce.llm.replies import read_prose
from sayonce.settings import Settings
from sayonce.store.jobs import Jobs
from sayonce.text.document import Document, Part
from sayonce.text.inert import inert
from sayonce.workspace import accounted, open_desk


async def revise_section(
    jobs: Jobs, job: Job, settings: Settings, number: int, instruction: str
) -> tuple[str, str]:
    """index.md before and after. Section 0 is the introduction."""
    if not instruction.strip():
        raise SayonceError("The instruction is empty. Say what should change.")
    with jobs.holding(job.id):
        job = jobs.get(job.id)
        folder = open_folder(jobs, job, settings)
        if not job.written or (before := folder.latest(POST)) is None:
            raise SayonceError(f"{job.id} is not written yet. Run `sayonce resume {job.id}` first.")
        document = Document.parse(before.text, job.brief.language, section_level=2)
        if not 0 <= number < len(document.parts):
            raise SayonceError(
                f"There is no section {number}; choose 0 to {len(document.parts) - 1}."
            )
        with accounted(jobs, job, settings, folder, "revise"):
            async with open_desk(jobs, job, settings) as desk:
                text = await _rewrite(desk, folder.plan(), document.parts[number], instruction)
                after = await _tidy(desk, settings, _with_section(document, number, text), number)
            folder.save(POST, after, "revise", after=before.number)
    return before.text, after


def _head(part: Part) -> int:
    """How many blocks stand above the section's text: its heading, or the front matter."""
    return int(bool(part.blocks) and part.blocks[0].kind in ("heading", "front_matter"))


async def _rewrite(desk: Desk, plan: Plan | None, part: Part, instruction: str) -> str:
    blocks = part.blocks[_head(part) :]
    old = "".join(block.source for block in blocks if block.kind != "figure").strip()
    prefix = [desk.system("writer", plan=plan, with_points=False)] if plan else []
    task = desk.gateway.user(
        "revise", heading=part.heading or "Introduction", text=old, instruction=instruction
    )
    return await desk.gateway.ask(
        f"revise/{part.number}",
        *prefix,
        task,
        shape=Shape(desk.tokens(len(old.split()) + 400), temperature=0.5),
        read=partial(_read_revision, old=old, language=desk.brief.language),
    )


def _read_revision(reply: Reply, old: str, language: str) -> str:
    if reply.cut_off:  # saving it would drop the end of the section
        raise UnusableReplyError("it was cut off")
    if (text := read_prose(reply, language)) == old:
        raise UnusableReplyError("it changed nothing")
    return inert(text)


def _with_section(document: Document, number: int, text: str) -> Document:
    sources = [part.source for part in document.parts]
    part = document.parts[number]
    head = "".join(block.source for block in part.blocks[: _head(part)]).rstrip()
    ending = "\n" if number == len(sources) - 1 else "\n\n"
    # The model is not shown the figures, and so cannot lose or garble them.
    figures = [block.text for block in part.blocks if block.kind == "figure"]
    sources[number] = ("\n\n".join([head, text, *figures]) + ending).lstrip()
    return Document.parse("".join(sources), document.language, section_level=2)


async def _tidy(desk: Desk, settings: Settings, document: Document, number: int) -> str:
    """Run the editor over the new text, with the rest of the article as read-only context."""
    part = document.parts[number]
    editable = {block.id for block in part.blocks[_head(part) :]}
    protected = {block.id for block in document.blocks} - editable
    subject = Subject(document, desk.embedder, desk.style)
    editor = Editor(desk.gateway, subject, switched_on(settings.checks), protected=protected)
    return (await editor.edit(settings.edit_rounds)).markdown
