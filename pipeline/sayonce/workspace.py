"""Sets a job up: its id and folder, its model, and the account of what it used.

The stages are imported where they are used, since `show` needs none of them.
"""

import datetime
import secrets
import time
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import TYPE_CHECKING

from sayonce.domain.brief import Brief
from sayonce.domain.evidence import RESEARCH
from sayonce.domain.job import Job
from sayonce.domain.record import Call, Record, Usage
from sayonce.domain.revision import POST
from sayonce.errors import WriteError
from sayonce.folders import Folder, claim_folder, removed_on_failure, slug_of
from sayonce.llm.connect import model_name, server_address
from sayonce.settings import SERVER_MODELS, Settings, load_settings
from sayonce.store.jobs import Jobs
from sayonce.text.files import require_room

if TYPE_CHECKING:
    from sayonce.llm.desk import Desk
    from sayonce.research.sources.listing import Access

_MODEL_SETTINGS = {*SERVER_MODELS, "local_model", "small_model", "context_tokens"}
_REMEMBERED = _MODEL_SETTINGS | {"effort", "edit_rounds"}
_OWN = "own_brief"


def create_job(
    jobs: Jobs,
    brief: Brief,
    settings: Settings,
    seed: int | None = None,
    job_id: str | None = None,
    own: bool = False,
) -> Job:
    """Only the operator's `own` brief may read any file, wherever it is later resumed."""
    from sayonce.editing.checks import switched_on
    from sayonce.research.settings import access_for
    from sayonce.research.sources.listing import anchored, list_sources

    switched_on(settings.checks)  # a misspelt check is refused now, not after drafting
    if own:
        brief = brief.but(sources=tuple(map(anchored, brief.sources)))
    list_sources(brief.sources, access_for(settings, own))  # and so is a source past a limit
    job_id = job_id or secrets.token_hex(4)
    folder = claim_folder(settings.out, slug_of(brief.topic), job_id)
    job = Job(
        id=job_id,
        created=time.time(),
        date=datetime.date.today(),
        status="running",
        title=" ".join(brief.topic.split())[:120],
        slug=folder.name,
        folder=folder,
        seed=secrets.randbelow(2**31) if seed is None else seed,
        brief=brief,
        settings=settings.model_dump(include=_REMEMBERED) | {_OWN: own},
        base_url=server_address(settings),
    )
    with removed_on_failure(folder):
        jobs.remember_folder(job_id, folder)
        return jobs.save(job)


def reopen_job(job_id: str, **flags: str | None) -> tuple[Jobs, Job, Settings]:
    """A stored job, and today's settings with the job's own model unless a flag names another."""
    settings = load_settings(**flags)
    jobs = Jobs.open(settings)
    job = jobs.get(job_id)
    return jobs, job, as_begun(job, settings, new_model=any(flags.values()))


def as_begun(job: Job, settings: Settings, new_model: bool = False) -> Settings:
    """Today's settings, but for those that shaped the job's earlier requests."""
    # Changing the context size is the cure for some failures.
    changed = {"context_tokens"} & settings.model_fields_set
    if new_model:
        changed = _MODEL_SETTINGS
    kept = {name: value for name, value in job.settings.items() if name in _REMEMBERED - changed}
    return settings.model_copy(update=kept)


def with_settings(job: Job, settings: Settings) -> Job:
    return job.but(
        settings=job.settings | settings.model_dump(include=_REMEMBERED),
        base_url=server_address(settings) or job.base_url,
    )


def access_of(job: Job, settings: Settings) -> "Access":
    from sayonce.research.settings import access_for

    return access_for(settings, own=job.settings.get(_OWN, False))


@asynccontextmanager
async def open_desk(jobs: Jobs, job: Job, settings: Settings) -> AsyncIterator["Desk"]:
    from sayonce.llm.desk import Desk
    from sayonce.llm.roles import open_gateway
    from sayonce.llm.windows import condense
    from sayonce.research.dossiers import with_dossier
    from sayonce.text.lessons import house_style
    from sayonce.text.meaning import Embedder
    from sayonce.text.voice import measure_voice

    for folder in (settings.home, jobs.folder_of(job.id) or settings.out):
        require_room(folder)
    brief = job.brief
    (embedder := Embedder(brief.language, settings.cache)).network.load_ahead()
    voice = measure_voice(settings.style.voice_samples, brief.language)
    async with open_gateway(jobs, job.id, settings, job.seed, job.base_url) as gateway:
        # The brief goes into every prompt, so its long fields get a fixed share of the context.
        share = min(gateway.context_tokens, gateway.planner.context_tokens) // 8
        shortened = {
            name: await condense(
                gateway, f"brief/{name}", getattr(brief, name), share, brief.language
            )
            for name in ("topic", "audience", "tone", "notes")
        }
        desk = Desk(brief.but(**shortened), gateway, embedder, house_style(settings), voice)
        stored = jobs.revisions(job.id).latest(RESEARCH)
        yield with_dossier(desk, job, settings, stored.text) if stored else desk


@contextmanager
def accounted(
    jobs: Jobs, job: Job, settings: Settings, folder: Folder, stage: str
) -> Iterator[None]:
    """For work on a job outside its run: what that spends is recorded even if it fails."""
    from sayonce.text.document import Document

    started = time.monotonic()
    try:
        yield
    finally:
        job = jobs.get(job.id)  # the caller's may date from before it held the lock
        seconds = {stage: time.monotonic() - started}
        record = account(job, settings, jobs.journal(job.id).calls(), seconds)
        if latest := folder.latest(POST):
            record = record.but(words=Document.parse(latest.text).words)
        jobs.save(job.but(record=record))
        with suppress(WriteError):  # it would hide the work's own error, and any command renews it
            folder.bundle.save_record(record)


def account(
    job: Job, settings: Settings, calls: Sequence[Call], seconds: Mapping[str, float]
) -> Record:
    """The job's record. `seconds` is this process's time in each stage."""
    earlier = job.record.stages if job.record else {}
    names = dict.fromkeys([*earlier, *seconds, *(call.stage for call in calls)])
    stages = {
        name: Usage.of(
            [call for call in calls if call.stage == name],
            seconds.get(name, 0) + (earlier[name].seconds if name in earlier else 0),
        )
        for name in names
    }
    return Record(
        id=job.id,
        status=job.status,
        folder=job.slug,
        title=job.title,
        model=model_name(settings),
        seed=job.seed,
        words=job.record.words if job.record else 0,
        target_words=job.brief.words,
        total=Usage.of(calls, sum(stage.seconds for stage in stages.values())),
        stages=stages,
        findings=job.record.findings if job.record else (),
        figures=job.record.figures if job.record else (),
        resembles=job.record.resembles if job.record else {},
    )
