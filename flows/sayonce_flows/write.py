"""The write-article flow: the engine's own pipeline, with each stage and section a task."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from prefect import flow, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.runtime import flow_run

from sayonce.domain.brief import Brief
from sayonce.domain.record import Record
from sayonce.run import run_job
from sayonce.settings import load_settings
from sayonce.store.jobs import Jobs
from sayonce.workspace import create_job

T = TypeVar("T")


async def as_task(name: str, work: Callable[[], Awaitable[T]]) -> T:
    # The journal is the only cache, and the gateway the only one to retry.
    # Prefect formats a run's name, so the braces in a heading are doubled.
    @task(
        name=name.split()[0],
        task_run_name=name.replace("{", "{{").replace("}", "}}"),
        cache_policy=NO_CACHE,
        persist_result=False,
    )
    async def run() -> T:
        return await work()

    return await run()


@flow(name="write-article")
async def write_article(brief: Brief) -> Record:
    """Write one article from a brief. Retrying a run resumes its article."""
    settings = load_settings()
    jobs = Jobs(settings.home)
    job_id = str(flow_run.id).replace("-", "")[-12:]
    if jobs.find(job_id) is None:
        create_job(jobs, brief, settings, job_id=job_id)
    record = await run_job(jobs, job_id, settings, as_task)
    get_run_logger().info("%s: %d words in %s", record.status, record.words, record.folder)
    return record
