"""Carries out what a reviewer asks for, in words, on a plan or an article."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from sayonce.archive import with_earlier
from sayonce.domain.job import Job
from sayonce.domain.plan import Plan
from sayonce.domain.revision import PLAN, Revision
from sayonce.folders import open_folder
from sayonce.llm.backend import Reply
from sayonce.llm.gateway import Gateway, Shape, UnusableReplyError
from sayonce.planning.planner import BREADTH, make_plan
from sayonce.revising import revise_section
from sayonce.settings import Settings
from sayonce.store.jobs import Jobs
from sayonce.text.document import Document, Part
from sayonce.workspace import accounted, open_desk

_NUMBERED = re.compile(r"\bsections? (\d+(?:(?:,? and |, ?)\d+)*)", re.IGNORECASE)
_CHOICE_TOKENS = 80


async def change_plan(
    jobs: Jobs, job: Job, settings: Settings, old: Revision, request: str
) -> None:
    """Plans again, with the old plan and the request in view, so every check applies again."""
    folder = open_folder(jobs, job, settings)
    with jobs.holding(job.id), accounted(jobs, job, settings, folder, "plan"):
        async with open_desk(jobs, job, settings) as desk:
            planner = desk.gateway.planner
            notes = planner.user(
                "plan_changes",
                notes=desk.brief.notes,
                plan=Plan.model_validate_json(old.text),
                request=request,
            )
            briefed = replace(desk, gateway=planner, brief=desk.brief.but(notes=notes.content))
            plan = await make_plan(await with_earlier(briefed, jobs, job), BREADTH[settings.effort])
        folder.save(PLAN, plan.model_dump_json(indent=2) + "\n", "revise", after=old.number)


async def change_article(
    jobs: Jobs, job: Job, settings: Settings, old: Revision, request: str
) -> None:
    """Revises the sections that the request concerns. The others stay byte for byte."""
    parts = Document.parse(old.text, job.brief.language, section_level=2).parts
    numbers = _sections_in(" ".join(_NUMBERED.findall(request)), len(parts))
    if not numbers:
        folder = open_folder(jobs, job, settings)
        with jobs.holding(job.id), accounted(jobs, job, settings, folder, "revise"):
            async with open_desk(jobs, job, settings) as desk:
                numbers = await _ask_which(desk.gateway.judge, parts, request)
    refusals = []
    for number in numbers:
        try:
            await revise_section(jobs, job, settings, number, request)
        except UnusableReplyError as error:  # as when this section already is as asked
            refusals.append(error)
    if len(refusals) == len(numbers):
        raise refusals[0]


async def _ask_which(gateway: Gateway, parts: Sequence[Part], request: str) -> list[int]:
    question = partial(gateway.user, "which_sections", parts=parts, request=request)
    message = question(texts=[" ".join(block.text for block in part.prose) for part in parts])
    if gateway.room(message, reply_tokens=_CHOICE_TOKENS) < 0:
        message = question(texts=[])
    return await gateway.ask(
        "revise/which",
        message,
        shape=Shape(_CHOICE_TOKENS, temperature=0),
        read=partial(_read_sections, count=len(parts)),
    )


def _read_sections(reply: Reply, count: int) -> list[int]:
    if numbers := _sections_in(reply.text, count):
        return numbers
    if re.match(r"\W*all\b", reply.text, re.IGNORECASE):
        return list(range(count))
    raise UnusableReplyError('it named no section; name one yourself, as in "section 2"')


def _sections_in(text: str, count: int) -> list[int]:
    return sorted(set(map(int, re.findall(r"\d+", text))) & set(range(count)))
