"""The order of the stages, written once for the command line and for Prefect."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol, TypeVar

from sayonce.archive import with_earlier
from sayonce.domain.article import Article
from sayonce.domain.evidence import RESEARCH, Dossier
from sayonce.domain.figure import ArtDirection
from sayonce.domain.finding import Edit
from sayonce.domain.job import Job
from sayonce.domain.plan import Plan, body_words, frame_words
from sayonce.domain.record import Record
from sayonce.domain.revision import PLAN, POST, REPORT
from sayonce.drafting.frame import UNWRITTEN, Frame, showing_whole, write_frame
from sayonce.drafting.sections import SectionWriter
from sayonce.editing.ahead import checking_ahead
from sayonce.editing.checks import switched_on
from sayonce.editing.loop import Editor
from sayonce.editing.subject import Subject
from sayonce.errors import CapError, SayonceError
from sayonce.figures.illustration import cover_slot, slots_of
from sayonce.figures.placing import moved
from sayonce.figures.studio.client import Studio, painting_studio
from sayonce.folders import Folder, open_folder
from sayonce.illustrating import Figures, Illustrated, making_figures, report_faults, set_into
from sayonce.llm.desk import Desk
from sayonce.llm.together import meanwhile, together
from sayonce.planning.figures import with_figures
from sayonce.planning.grounding import still_grounded
from sayonce.planning.planner import BREADTH, ask_questions, make_plan
from sayonce.rendering.post import read_post, write_post
from sayonce.rendering.report import render_report
from sayonce.research.dossiers import with_dossier
from sayonce.research.gathering import is_wanted, research
from sayonce.settings import Settings
from sayonce.store.jobs import Jobs
from sayonce.text.document import Document
from sayonce.text.footnotes import with_footnotes, without_footnotes
from sayonce.text.words import escaped
from sayonce.workspace import access_of, account, open_desk, with_settings

T = TypeVar("T")


class Step(Protocol):
    """Wraps each stage and section: a progress row on the command line, a task in a flow."""

    async def __call__(self, name: str, work: Callable[[], Awaitable[T]]) -> T: ...


async def directly(name: str, work: Callable[[], Awaitable[T]]) -> T:
    return await work()


async def run_job(
    jobs: Jobs,
    job_id: str,
    settings: Settings,
    step: Step = directly,
    plan_only: bool = False,
    studio: AbstractAsyncContextManager[Studio | None] | None = None,
) -> Record:
    """Write the job's article. To resume is to call this again: the journal has the rest."""
    with jobs.holding(job_id):
        job = jobs.get(job_id)
        folder = open_folder(jobs, job, settings)
        if job.written and job.record:
            return folder.bundle.save_record(job.record)
        job = jobs.save(with_settings(job, settings).but(status="running", error=""))
        run = _Run(jobs, job, settings, step, folder)
        try:
            if plan_only and folder.plan():
                return run.close(job.but(status="planned"))
            # Opened first, so that the image model loads while the plan is being made.
            opening = nullcontext() if plan_only else studio or painting_studio(settings)
            async with opening as opened, open_desk(jobs, job, settings) as desk:
                return await run.write(desk, opened, plan_only)
        except asyncio.CancelledError:
            run.close(job.but(status="interrupted"))
            raise
        except SayonceError as error:
            status = "capped" if isinstance(error, CapError) else "failed"
            run.close(job.but(status=status, error=str(error)))
            raise


@dataclass
class _Run:
    jobs: Jobs
    job: Job
    settings: Settings
    step: Step
    folder: Folder
    seconds: dict[str, float] = field(default_factory=dict)

    async def write(self, desk: Desk, studio: Studio | None, plan_only: bool) -> Record:
        # A job that was planned without research goes on without it.
        is_new = not (desk.grounds or self.folder.latest(PLAN))
        if is_new and is_wanted(desk.brief, self.settings):
            desk = await self.stage("research", partial(self.research, desk))
        journal = self.jobs.journal(self.job.id)
        async with making_figures(desk, studio, journal, str(self.job.seed)) as figures:
            plan = await self.stage("plan", partial(self.plan, desk, figures))
            resembles = {earlier.id: earlier.title for earlier in plan.earlier}
            if plan_only:
                job = self.job.but(status="planned")
                return self.close(job, self.account(job).but(resembles=resembles))
            figures.begin(slots_of(plan, desk.brief.topic), plan.art)
            writer = SectionWriter(desk, plan)
            body = await self.stage("draft", partial(self.draft, desk, writer, plan))
            figures.body.set_result(drafted := self.parse(body))
            frame, edit = await self.frame_and_edit(desk, writer, plan, drafted, figures)
            post = await self.stage("figures", partial(self.illustrate, figures, edit))
        post = self.cite(post, edit)
        findings = moved(edit.open_findings, edit.markdown, post.markdown)
        edit = edit.but(markdown=post.markdown, open_findings=findings)
        await self.stage("render", partial(self.render, post))

        status = "needs-review" if edit.needs_review else "finished"
        job = self.job.but(status=status, title=frame.title)
        words = self.parse(edit.markdown).words
        record = self.account(job).but(
            words=words, findings=findings, figures=post.figures, resembles=resembles
        )
        self.report(record, plan, edit, desk.grounds.dossier if desk.grounds else None)
        return self.close(job, record)

    async def research(self, desk: Desk) -> Desk:
        planning = replace(desk, gateway=desk.gateway.planner)
        access = access_of(self.job, self.settings)
        ask = partial(ask_questions, planning, BREADTH[self.settings.effort])
        dossier = await research(planning, self.settings, access, ask)
        saved = self.folder.save(RESEARCH, dossier.model_dump_json(indent=2) + "\n", "write")
        return with_dossier(desk, self.job, self.settings, saved.text)

    async def plan(self, desk: Desk, figures: Figures) -> Plan:
        def begin_cover(art: ArtDirection) -> None:
            figures.begin([cover_slot(art.cover, desk.brief.topic)], art)

        if (plan := self.folder.plan()) is None:
            desk = replace(desk, gateway=desk.gateway.planner)
            told = await with_earlier(desk, self.jobs, self.job)
            plan = await make_plan(told, BREADTH[self.settings.effort], begin_cover)
            self.folder.save(PLAN, plan.model_dump_json(indent=2) + "\n", "write")
        if desk.grounds:
            plan = still_grounded(plan, desk.grounds)
        if plan.art is None:
            plan = await with_figures(desk, plan)
        return plan.fitted_to(body_words(desk.brief.words))

    async def draft(self, desk: Desk, writer: SectionWriter, plan: Plan) -> str:
        async def write(number: int) -> str:
            check(text := await writer.write(number))
            return text

        async with checking_ahead(desk) as check:
            texts = await together(
                self.step(f"section {number}: {heading}", partial(write, number))
                for number, heading in enumerate(plan.headings, 1)
            )
        return "".join(map(_section, plan.headings, texts))

    async def frame_and_edit(
        self, desk: Desk, writer: SectionWriter, plan: Plan, body: Document, figures: Figures
    ) -> tuple[Frame, Edit]:
        subject = partial(self.subject, desk, plan, body.source)
        checks, rounds = switched_on(self.settings.checks), self.settings.edit_rounds
        editor = Editor(desk.gateway, subject(UNWRITTEN), checks, writer.extend)
        framed: asyncio.Future[Subject] = asyncio.Future()
        async with meanwhile(
            editor.edit_unframed(rounds, framed, showing_whole(desk, body))
        ) as editing:
            frame = await self.stage("frame", partial(write_frame, desk, body))
            figures.title.set_result(frame.title)
            if not framed.cancelled():  # as it is once the editor has failed
                framed.set_result(subject(frame))
            return frame, await self.stage("edit", lambda: editing)

    def subject(self, desk: Desk, plan: Plan, body: str, frame: Frame) -> Subject:
        closing = _section(frame.closing_heading, frame.conclusion)
        article = Article(
            title=frame.title,
            description=frame.description,
            slug=self.job.slug,
            date=self.job.date,
            language=self.job.brief.language,
            keywords=self.job.brief.keywords,
            body=f"{frame.introduction}\n\n{body}{closing}",
        )
        return Subject(
            self.parse(write_post(article)),  # whole, so that findings have index.md's lines
            desk.embedder,
            desk.style,
            desk.voice,
            article.title,
            article.description,
            article.keywords,
            self.job.brief,
            plan,
            grounds=desk.grounds,
            sourced_only=desk.sourced_only,
            unwritten=2 * frame_words(desk.brief.words) if frame is UNWRITTEN else 0,
        )

    async def illustrate(self, figures: Figures, edit: Edit) -> Illustrated:
        article = read_post(edit.markdown, self.folder.bundle.post)
        post = self.parse(write_post(article))
        illustrated = set_into(post, await figures.finished(post))
        report_faults(illustrated.figures, self.job.id)
        return illustrated

    def cite(self, post: Illustrated, edit: Edit) -> Illustrated:
        """Last of all, so that each footnote is on a sentence as it was checked."""
        unmarked = self.parse(without_footnotes(post.markdown))
        return replace(post, markdown=with_footnotes(unmarked, edit.cited))

    async def render(self, post: Illustrated) -> None:
        # A run that was killed after this stage left an article, which a person may have changed.
        if self.folder.latest(POST) is None:
            self.folder.save(POST, post.markdown, "write", images=post.images)

    def report(self, record: Record, plan: Plan, edit: Edit, dossier: Dossier | None) -> None:
        calls = self.jobs.journal(self.job.id).calls()
        page = render_report(record, plan, edit, calls, self.folder.bundle.templates, dossier)
        earlier = self.folder.latest(REPORT)
        self.folder.save(REPORT, page, "write", after=earlier.number if earlier else 0)

    async def stage(self, name: str, work: Callable[[], Awaitable[T]]) -> T:
        self.jobs.confirm_hold(self.job.id)
        started = time.monotonic()
        try:
            return await self.step(name, work)
        finally:
            self.seconds[name] = time.monotonic() - started

    def parse(self, markdown: str) -> Document:
        return Document.parse(markdown, self.job.brief.language, section_level=2)

    def account(self, job: Job) -> Record:
        return account(job, self.settings, self.jobs.journal(job.id).calls(), self.seconds)

    def close(self, job: Job, record: Record | None = None) -> Record:
        record = record or self.account(job)
        self.jobs.save(job.but(record=record))
        return self.folder.bundle.save_record(record)


def _section(heading: str, text: str) -> str:
    return f"## {escaped(heading)}\n\n{text}\n\n"
