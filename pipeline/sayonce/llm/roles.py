"""Opens a gateway to the models that draft, plan and judge."""

import logging
import secrets
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager

from sayonce.domain.record import Usage
from sayonce.llm.backend import Backend
from sayonce.llm.budget import Budget
from sayonce.llm.connect import connect
from sayonce.llm.gateway import Gateway
from sayonce.llm.rate_limit import RateLimit
from sayonce.settings import Settings
from sayonce.store.jobs import Jobs
from sayonce.store.ledger import Ledger
from sayonce.store.turns import Turns
from sayonce.templating import Templates

log = logging.getLogger(__name__)


@asynccontextmanager
async def open_gateway(
    jobs: Jobs, job_id: str, settings: Settings, seed: int, base_url: str | None = None
) -> AsyncIterator[Gateway]:
    """The drafting model's gateway, which leads to the other two. The caller holds the job."""
    budget = Budget(Ledger(jobs.database, job_id), settings)
    journal, templates = jobs.journal(job_id), Templates(settings.templates)
    gateways: dict[str | None, Gateway] = {}
    async with AsyncExitStack() as connections:
        for model in dict.fromkeys(settings.models):
            backend = await connections.enter_async_context(connect(settings.on(model), base_url))
            if model:
                backend = _metered(backend, budget, jobs, settings)
            gateways[model] = Gateway(backend, journal, templates, seed, settings.concurrency)
        for gateway in gateways.values():
            gateway.planner = gateways[settings.models.plan]
            gateway.judge = gateways[settings.models.judge]
        yield gateways[settings.models.draft]
    log.info("Used so far: %s.", Usage.of(journal.calls(), seconds=0).summary)


def gateway_for_one_task(name: str, settings: Settings) -> AbstractAsyncContextManager[Gateway]:
    """For work that is no article's. It is metered and capped as one would be."""
    return open_gateway(Jobs.open(settings), f"{name}-{secrets.token_hex(8)}", settings, seed=0)


def _metered(backend: Backend, budget: Budget, jobs: Jobs, settings: Settings) -> Backend:
    # Imported here, since the embedded model is free and has no use for OpenAI's client.
    from sayonce.llm.metered import MeteredBackend
    from sayonce.llm.server import ServerBackend

    assert isinstance(backend, ServerBackend)
    return MeteredBackend(
        backend, budget, RateLimit(Turns(jobs.database, backend.address), settings)
    )
