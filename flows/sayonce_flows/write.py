"""The write-article flow: the engine's own pipeline, with gates where a person is asked."""

from typing import Any

from prefect import flow
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.objects import FlowRun, State
from prefect.context import FlowRunContext
from prefect.runtime import flow_run
from prefect.states import Cancelled, Completed, Failed

from sayonce.delivery import parcel_of
from sayonce.domain.brief import Brief
from sayonce.domain.revision import PLAN
from sayonce.errors import DeadEndError, SayonceError
from sayonce.publishing.release import Wish
from sayonce.publishing.targets import choose_targets
from sayonce.run import run_job
from sayonce.service.names import FLOW, article_id
from sayonce.service.pictures import remote_studio
from sayonce.service.settings import ServiceSettings, service_settings
from sayonce.settings import Settings, load_settings
from sayonce.store.jobs import Jobs
from sayonce.templating import Templates
from sayonce.workspace import as_begun, create_job
from sayonce_flows.exhibits import Exhibits
from sayonce_flows.firings import is_superseded
from sayonce_flows.gates import Gates, RejectedError
from sayonce_flows.publish import publish_unattended
from sayonce_flows.recovery import as_sole_process
from sayonce_flows.steps import TaskSteps
from sayonce_flows.webhook import announce


def _run_name() -> str:
    return " ".join(flow_run.parameters["brief"].topic.split())[:80]


async def _announce_cancellation(flow: object, flow_run: FlowRun, state: State[Any]) -> None:
    """For Prefect's own workers. Under `sayonce serve`, recovery sees a cancellation through."""
    await announce(service_settings(load_settings()), flow_run.id, Cancelled())


@flow(
    name=FLOW,
    flow_run_name=_run_name,
    persist_result=False,
    on_cancellation=[_announce_cancellation],
)
async def write_article(
    brief: Brief, approve_plan: bool = False, approve_article: bool = False
) -> State[Any]:
    """Write one article from a brief. Retrying a run resumes its article.

    Args:
        brief: What to write, for whom, and at what length.
        approve_plan: Wait for a person before any prose is paid for.
        approve_article: Wait for a person before the article is handed over.
    """
    context = FlowRunContext.get()
    assert context and context.flow_run
    client, run = context.client, context.flow_run
    assert isinstance(client, PrefectClient)
    service = ServiceSettings()
    try:
        settings = load_settings()
        service = service_settings(settings).with_gates(approve_plan, approve_article)
        jobs = Jobs.open(settings)
        if jobs.find(article_id(run.id)) is None and await is_superseded(client, run):
            return Cancelled(name="Skipped", message="A later firing of its schedule is due.")
        exhibits = Exhibits(client, run.id, Templates(settings.templates))
        with as_sole_process(jobs):
            state = await _attempt(run, brief, jobs, settings, service, exhibits)
            job = jobs.find(article_id(run.id))
            if job and job.record:
                await exhibits.show_findings(job.record)
            await announce(service, run.id, state, job.record if job else None)
    except SayonceError as error:
        state = _failure(error)
        await announce(service, run.id, state)
    except Exception:
        await announce(service, run.id, Failed(message="An unexpected error. See the run's log."))
        raise
    return state


async def _attempt(
    run: FlowRun,
    brief: Brief,
    jobs: Jobs,
    settings: Settings,
    service: ServiceSettings,
    exhibits: Exhibits,
) -> State[Any]:
    """Runs from the top after each gate and each crash. What is done is not done again."""
    job_id, step = article_id(run.id), TaskSteps(exhibits)
    try:
        # A misspelt target is refused before anything is paid for.
        targets = choose_targets(brief.publish_to, settings) if brief.publish_to else []
        job = jobs.find(job_id) or create_job(jobs, brief, settings, job_id=job_id)
        settings = as_begun(job, settings)
        gates = Gates(run, jobs, settings, exhibits, step)
        if service.approve_plan and not job.written:
            if jobs.revisions(job_id).latest(PLAN) is None:
                await run_job(jobs, job_id, settings, step, plan_only=True)
            await gates.approved("plan")
        studio = remote_studio(settings)
        record = await run_job(jobs, job_id, settings, step, studio=studio)
        article = await (gates.approved if service.approve_article else gates.show)("article")
        await exhibits.hand_over(article, record)
        message = (
            f"{record.status}: revision {article.number}, "
            f"{record.words:,} words, in {record.folder}"
        )
        if targets:
            parcel, wish = (
                parcel_of(jobs, job_id, article.number),
                Wish(live=True, at=brief.publish_at),
            )
            message += f". {await publish_unattended(jobs, parcel, targets, settings, wish)}"
    except RejectedError as error:
        return Cancelled(name="Rejected", message=str(error))
    except SayonceError as error:
        return _failure(error)
    return Completed(message=message)


def _failure(error: SayonceError) -> State[Any]:
    advice = "" if isinstance(error, DeadEndError) else " Then choose Retry in the run's menu."
    return Failed(message=f"{error}{advice}")
