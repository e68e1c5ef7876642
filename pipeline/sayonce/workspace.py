"""Sets a job up: its id and folder, its model, and the account of what it used."""

import datetime
import secrets
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager

from sayonce.domain.brief import Brief
from sayonce.domain.job import Job
from sayonce.domain.record import Call, Record, Usage
from sayonce.editing.checks import switched_on
from sayonce.folders import claim_folder, slug_of
from sayonce.llm.connect import connect, model_name, server_address
from sayonce.llm.desk import Desk
from sayonce.llm.gateway import Gateway
from sayonce.llm.windows import condense
from sayonce.settings import Settings, load_settings
from sayonce.store.jobs import Jobs
from sayonce.templating import Templates
from sayonce.text.meaning import Embedder
from sayonce.text.voice import measure_voice

_MODEL_SETTINGS = {"model", "local_model", "small_model", "context_tokens"}
_REMEMBERED = _MODEL_SETTINGS | {"effort", "edit_rounds"}


def create_job(
    jobs: Jobs, brief: Brief, settings: Settings, seed: int | None = None, job_id: str | None = None
) -> Job:
    switched_on(settings.checks)  # a misspelt check is refused now, not after drafting
    job_id = job_id or secrets.token_hex(4)
    folder = claim_folder(settings.out, slug_of(brief.topic), job_id)
    jobs.remember_folder(job_id, folder)
    return jobs.save(
        Job(
            id=job_id,
            created=time.time(),
            date=datetime.date.today(),
            status="running",
            title=" ".join(brief.topic.split())[:120],
            slug=folder.name,
            folder=folder,
            seed=secrets.randbelow(2**31) if seed is None else seed,
            brief=brief,
            settings=settings.model_dump(include=_REMEMBERED),
            base_url=server_address(settings),
        )
    )


def reopen_job(job_id: str, **flags: str | None) -> tuple[Jobs, Job, Settings]:
    """A stored job, and today's settings with the job's own model unless a flag names another."""
    settings = load_settings(**flags)
    jobs = Jobs.open(settings)
    job = jobs.get(job_id)
    # Changing the context size is the cure for some failures.
    changed = {"context_tokens"} & settings.model_fields_set
    if any(flags.values()):
        changed = _MODEL_SETTINGS
    kept = {name: value for name, value in job.settings.items() if name not in changed}
    return jobs, job, settings.model_copy(update=kept)


def with_settings(job: Job, settings: Settings) -> Job:
    return job.but(
        settings=settings.model_dump(include=_REMEMBERED),
        base_url=server_address(settings) or job.base_url,
    )


@asynccontextmanager
async def open_desk(jobs: Jobs, job: Job, settings: Settings) -> AsyncIterator[Desk]:
    brief = job.brief
    voice = measure_voice(settings.style.voice_samples, brief.language)
    async with connect(settings, job.base_url) as backend:
        templates = Templates(settings.templates)
        gateway = Gateway(backend, jobs.journal(job.id), templates, job.seed, settings.concurrency)
        # The brief goes into every prompt, so its long fields get a fixed share of the context.
        shortened = {
            name: await condense(
                gateway,
                f"brief/{name}",
                getattr(brief, name),
                gateway.context_tokens // 8,
                brief.language,
            )
            for name in ("topic", "audience", "tone", "notes")
        }
        embedder = Embedder(brief.language, settings.cache)
        yield Desk(brief.but(**shortened), gateway, embedder, settings.style, voice)


def account(
    job: Job, settings: Settings, calls: Sequence[Call], seconds: Mapping[str, float]
) -> Record:
    """The job's record. `seconds` is this process's time in each stage."""
    earlier = job.record.stages if job.record else {}
    names = dict.fromkeys([*earlier, *seconds, *(call.stage for call in calls)])
    stages = {
        name: _usage(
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
        total=_usage(calls, sum(stage.seconds for stage in stages.values())),
        stages=stages,
        findings=job.record.findings if job.record else (),
    )


def _usage(calls: Sequence[Call], seconds: float) -> Usage:
    costs = [call.cost for call in calls if call.cost is not None]
    return Usage(
        calls=len(calls),
        input_tokens=sum(call.input_tokens for call in calls),
        output_tokens=sum(call.output_tokens for call in calls),
        seconds=round(seconds, 2),
        cost=round(sum(costs), 6) if len(costs) == len(calls) else None,
    )
