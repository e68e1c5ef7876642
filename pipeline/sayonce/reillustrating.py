"""Makes a written article's figures again, and keeps whatever else a person has changed."""

import secrets
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from functools import partial

from sayonce.domain.article import Article
from sayonce.domain.figure import COVER, MadeFigure
from sayonce.domain.job import Job
from sayonce.domain.plan import Plan
from sayonce.domain.revision import PLAN, POST, Revision
from sayonce.errors import SayonceError, unknown_name
from sayonce.figures.illustration import Slot, slots_of
from sayonce.figures.illustrator import CARD
from sayonce.figures.studio.client import Studio, painting_studio
from sayonce.folders import Folder, open_folder
from sayonce.illustrating import making_figures, set_into
from sayonce.imaging.web import for_the_web
from sayonce.llm.desk import Desk
from sayonce.planning.figures import with_figures
from sayonce.rendering.post import read_post
from sayonce.settings import Settings
from sayonce.store.jobs import Jobs
from sayonce.text.document import Document
from sayonce.workspace import accounted, open_desk


async def redo_figures(
    jobs: Jobs,
    job: Job,
    settings: Settings,
    names: Sequence[str],
    prompt: str | None,
    elsewhere: AbstractAsyncContextManager[Studio] | None = None,
) -> list[MadeFigure]:
    """Those named, or else all. One that fails leaves the figure that was there."""
    if prompt and len(names) != 1:
        raise SayonceError("--prompt is for one figure. Name it: cover, or its number.")
    with jobs.holding(job.id):
        job = jobs.get(job.id)
        folder = open_folder(jobs, job, settings)
        if not job.record or not job.written or (before := folder.latest(POST)) is None:
            raise SayonceError(f"{job.id} is not written yet. Run `sayonce resume {job.id}` first.")
        article = read_post(before.text, folder.bundle.post)
        parse = partial(Document.parse, language=job.brief.language, section_level=2)
        post = parse(before.text)
        earlier = {figure.name: figure for figure in job.record.figures}
        opening = elsewhere or painting_studio(settings)
        with accounted(jobs, job, settings, folder, "figures"):
            async with opening as studio, open_desk(jobs, job, settings) as desk:
                plan = await _plan_with_figures(desk, folder)
                slots = slots_of(plan, desk.brief.topic, job.record.figures)
                if names:
                    slots = _named(slots, names)
                else:
                    slots = [slot for slot in slots if _is_ours(slot, article, before, earlier)]
                diffused = [s for s in slots if s.name in earlier and earlier[s.name].model]
                if not studio and (prompt or (diffused and not settings.image_model)):
                    raise SayonceError(
                        "That needs a diffusion model. Name one in image_model, "
                        'or set it to "none" to have diffused pictures drawn instead.'
                    )
                if prompt:
                    scene = slots[0].figure.but(kind="picture", prompt=prompt)
                    slots = [replace(slots[0], figure=scene)]
                journal, seed = jobs.journal(job.id), secrets.token_hex(8)
                async with making_figures(desk, studio, journal, seed) as figures:
                    figures.begin(slots, plan.art)
                    figures.body.set_result(post)
                    figures.title.set_result(article.title)
                    made = await figures.finished(post)
                    if edited := _reworded(folder, before):
                        before, post = edited, parse(edited.text)
                        made = await figures.finished(post)
            good = [each for each in made if each.made.model or not each.made.fault]
            if good:
                after = set_into(post, good)
                folder.store(POST, after.markdown, "revise", before.number, after.images)
                now = earlier | {figure.name: figure for figure in after.figures}
                jobs.save(job.but(record=job.record.but(figures=tuple(now.values()))))
                if prompt:
                    _save_plan(folder, _with_slot(plan, slots[0]))
                folder.sync()  # last, so that the database is whole if the folder is full
    return [each.made if each in good else each.made.but(file="") for each in made]


def _reworded(folder: Folder, before: Revision) -> Revision | None:
    """What a person saved meanwhile, if they left the images alone. Painting again is dear."""
    folder.sync()
    now = folder.latest(POST)
    return now if now and now.number != before.number and now.images == before.images else None


async def _plan_with_figures(desk: Desk, folder: Folder) -> Plan:
    plan = folder.plan()
    assert plan
    if plan.art is None:
        _save_plan(folder, plan := await with_figures(desk, plan))
    return plan


def _save_plan(folder: Folder, plan: Plan) -> None:
    stored = folder.latest(PLAN)
    assert stored
    folder.save(PLAN, plan.model_dump_json(indent=2) + "\n", "revise", stored.number)


def _with_slot(plan: Plan, slot: Slot) -> Plan:
    if slot.name == COVER and plan.art:
        return plan.but(art=plan.art.but(cover=slot.figure.prompt))
    sections = list(plan.sections)
    sections[slot.section - 1] = sections[slot.section - 1].but(figure=slot.figure)
    return plan.but(sections=tuple(sections))


def _named(slots: Sequence[Slot], names: Sequence[str]) -> list[Slot]:
    by_name = {slot.name: slot for slot in slots}
    if unknown := [name for name in names if name not in by_name]:
        raise SayonceError(f"There is an {unknown_name('figure', unknown[0], by_name)}.")
    return [by_name[name] for name in dict.fromkeys(names)]


def _is_ours(
    slot: Slot, article: Article, revision: Revision, earlier: dict[str, MadeFigure]
) -> bool:
    """Not if a person has taken it out, or put their own in its place."""
    file = slot.file
    if slot.name == COVER:
        file = CARD if article.cover and article.cover.file == CARD else file
    elif file not in revision.images:
        return not (slot.name in earlier and earlier[slot.name].file)
    shown = for_the_web({path: image for path, image in revision.images.items() if path == file})
    return any(picture.origin for picture in shown.values())
