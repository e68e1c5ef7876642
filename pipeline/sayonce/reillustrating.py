"""Makes a written article's figures again, and keeps whatever else a person has changed."""

from collections.abc import Sequence
from dataclasses import replace

from sayonce.domain.article import Article
from sayonce.domain.figure import COVER, MadeFigure
from sayonce.domain.job import Job
from sayonce.domain.plan import Plan
from sayonce.domain.revision import PLAN, POST
from sayonce.errors import SayonceError, unknown_name
from sayonce.figures.illustration import Slot, slots_of
from sayonce.figures.illustrator import CARD
from sayonce.figures.studio.client import painting_studio
from sayonce.folders import Folder, open_folder
from sayonce.illustrating import making_figures, set_into
from sayonce.llm.desk import Desk
from sayonce.planning.figures import with_figures
from sayonce.rendering.post import read_post
from sayonce.settings import Settings
from sayonce.store.jobs import Jobs
from sayonce.text.document import Document
from sayonce.workspace import accounted, open_desk


async def redo_figures(
    jobs: Jobs, job: Job, settings: Settings, names: Sequence[str], prompt: str | None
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
        post = Document.parse(before.text, job.brief.language, section_level=2)
        earlier = {figure.name: figure for figure in job.record.figures}
        with accounted(jobs, job, settings, folder, "figures"):
            async with painting_studio(settings) as studio, open_desk(jobs, job, settings) as desk:
                if prompt and not studio:
                    raise SayonceError("--prompt needs a diffusion model. Set image_model.")
                plan = await _plan_with_figures(desk, folder)
                slots = _chosen(slots_of(plan, desk.brief.topic), names, article, earlier)
                if prompt:
                    scene = slots[0].figure.but(kind="picture", prompt=prompt)
                    slots = [replace(slots[0], figure=scene)]
                journal, seed = jobs.journal(job.id), f"{job.seed}/{before.number}"
                async with making_figures(desk, plan, slots, studio, journal, seed) as figures:
                    figures.body.set_result(post)
                    figures.title.set_result(article.title)
                    made = await figures.finished(post)
            good = [each for each in made if each.made.model or not each.made.fault]
            if good:
                after = set_into(post, good)
                folder.save(POST, after.markdown, "revise", before.number, after.images)
                now = earlier | {figure.name: figure for figure in after.figures}
                jobs.save(job.but(record=job.record.but(figures=tuple(now.values()))))
    return [each.made if each in good else each.made.but(file="") for each in made]


async def _plan_with_figures(desk: Desk, folder: Folder) -> Plan:
    stored, plan = folder.latest(PLAN), folder.plan()
    assert stored and plan
    if plan.art is None:
        plan = await with_figures(desk, plan)
        folder.save(PLAN, plan.model_dump_json(indent=2) + "\n", "revise", after=stored.number)
    return plan


def _chosen(
    slots: Sequence[Slot], names: Sequence[str], article: Article, earlier: dict[str, MadeFigure]
) -> list[Slot]:
    """With no names: all but those that a person has taken out, or replaced by their own."""
    by_name = {slot.name: slot for slot in slots}
    if unknown := [name for name in names if name not in by_name]:
        raise SayonceError(f"There is an {unknown_name('figure', unknown[0], by_name)}.")
    if names:
        return [by_name[name] for name in dict.fromkeys(names)]

    def is_ours(slot: Slot) -> bool:
        if slot.name == COVER:
            return article.cover is not None and article.cover.file in (CARD, slot.file)
        return slot.file in article.body or not (slot.name in earlier and earlier[slot.name].file)

    return list(filter(is_ours, slots))
