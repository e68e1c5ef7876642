"""Changes one section of a written article, with any edits that a person has made."""

import logging
import re
from dataclasses import dataclass, replace
from functools import cached_property, partial

from sayonce.domain.finding import Edit
from sayonce.domain.job import Job
from sayonce.domain.plan import Plan
from sayonce.domain.revision import POST
from sayonce.drafting.evidence import read_draft
from sayonce.editing.checks import long_copy, switched_on, unsupported_claim
from sayonce.editing.citations import Citations
from sayonce.editing.loop import Editor
from sayonce.editing.subject import Subject
from sayonce.errors import SayonceError
from sayonce.folders import open_folder
from sayonce.llm.backend import Reply
from sayonce.llm.desk import Desk
from sayonce.llm.gateway import Shape, UnusableReplyError
from sayonce.settings import Settings
from sayonce.store.jobs import Jobs
from sayonce.text.document import Block, Document, Part
from sayonce.text.footnotes import (
    defined_by,
    labels_in,
    with_footnotes,
    without_footnotes,
    without_orphans,
)
from sayonce.text.inert import inert
from sayonce.text.retrieval import RELEVANT
from sayonce.text.sentences import ADDRESS
from sayonce.workspace import accounted, open_desk

log = logging.getLogger(__name__)

_PASSAGES = 6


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
                reviser = _Reviser(desk, settings, document, number, instruction)
                after = await reviser.revise(folder.plan())
            folder.save(POST, after, "revise", after=before.number, feedback=instruction)
    return before.text, after


@dataclass(frozen=True)
class _Reviser:
    desk: Desk
    settings: Settings
    document: Document
    number: int
    instruction: str

    @cached_property
    def part(self) -> Part:
        return self.document.parts[self.number]

    @cached_property
    def citations(self) -> Citations:
        return Citations.of(self.document, self.desk.grounds)

    async def revise(self, plan: Plan | None) -> str:
        document = self._with_section(await self._rewrite(plan))
        part = document.parts[self.number]
        editable = {block.id for block in part.blocks[_head(part) :]}
        edit = await self._tidy(document, {block.id for block in document.blocks} - editable)
        if self.desk.grounds is None:
            return edit.markdown
        document = Document.parse(edit.markdown, document.language, section_level=2)
        revised = {block.id for block in document.parts[self.number].blocks}
        return without_orphans(with_footnotes(document, edit.cited, revised), self.citations.ours)

    async def _rewrite(self, plan: Plan | None) -> str:
        desk, heading = self.desk, self.part.heading or "Introduction"
        blocks = self.part.blocks[_head(self.part) :]
        old = "".join(block.source for block in blocks if not self._is_set_aside(block))
        old = without_footnotes(old, but=self.citations.theirs(old)).strip()
        prefix, passages = [], []
        if plan:
            researched = bool(desk.grounds)
            prefix = [desk.system("writer", plan=plan, with_points=False, researched=researched)]
        if desk.grounds and not desk.gateway.small:
            found = desk.grounds.index.search(f"{self.instruction} {heading}", _PASSAGES, RELEVANT)
            passages = desk.fitting(found)
        task = desk.gateway.user(
            "revise", heading=heading, text=old, instruction=self.instruction, passages=passages
        )
        return await desk.gateway.ask(
            f"revise/{self.number}",
            *prefix,
            task,
            shape=Shape(desk.tokens(len(old.split()) + 400), temperature=0.5),
            read=partial(self._read, old=old),
        )

    def _read(self, reply: Reply, old: str) -> str:
        if reply.cut_off:  # saving it would drop the end of the section
            raise UnusableReplyError("it was cut off")
        if (text := read_draft(self.desk, reply, labels_in(old))) == old:
            raise UnusableReplyError("it changed nothing")
        if grounds := self.desk.grounds:
            known = " ".join([old, self.instruction, *(p.url for p in grounds.index.passages)])
            if invented := [link for link in re.findall(ADDRESS, text) if link not in known]:
                raise UnusableReplyError(f"it made up the link {invented[0]}")
        return inert(text)

    def _is_set_aside(self, block: Block) -> bool:
        """The model is not shown figures or our footnotes, and so cannot lose or garble them."""
        defined = defined_by(block)
        return block.kind == "figure" or bool(defined and defined[0] in self.citations.ours)

    def _with_section(self, text: str) -> Document:
        sources = [part.source for part in self.document.parts]
        head = "".join(block.source for block in self.part.blocks[: _head(self.part)]).rstrip()
        aside = "".join(block.source for block in self.part.blocks if self._is_set_aside(block))
        ending = "\n" if self.number == len(sources) - 1 else "\n\n"
        sources[self.number] = f"{head}\n\n{text}\n\n{aside}".strip() + ending
        return Document.parse("".join(sources), self.document.language, section_level=2)

    async def _tidy(self, document: Document, protected: set[int]) -> Edit:
        """Run the editor over the new text, with the rest of the article as read-only context."""
        desk, checks = self.desk, switched_on(self.settings.checks)
        subject = Subject(document, desk.embedder, desk.style)
        if desk.grounds:
            given = f"{self.instruction}\n{self.citations.vouched_for(self.part)}"
            claims = self.citations.standing(self.part)
            subject = replace(subject, grounds=replace(desk.grounds, given=given), claims=claims)
        editor = Editor(desk.gateway, subject, checks, protected=protected)
        edit = await editor.edit(self.settings.edit_rounds)
        for finding in edit.open_findings:
            if (
                finding.check in (unsupported_claim.NAME, long_copy.NAME)
                and finding.block not in protected
            ):
                log.warning("“%s” %s.", finding.quote, finding.message)
        return edit


def _head(part: Part) -> int:
    """How many blocks stand above the section's text: its heading, or the front matter."""
    return int(bool(part.blocks) and part.blocks[0].kind in ("heading", "front_matter"))
