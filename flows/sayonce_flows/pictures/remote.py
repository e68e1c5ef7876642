"""Orders pictures from `sayonce paint` workers, through the Prefect server."""

import asyncio
import json
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from dataclasses import dataclass
from uuid import UUID

import httpx
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.filters import ArtifactFilter
from prefect.client.schemas.objects import WorkerStatus
from prefect.exceptions import ObjectNotFound
from prefect.states import Cancelled

from sayonce.domain.figure import Order, Painting
from sayonce.errors import SayonceError
from sayonce.figures.studio.client import Studio
from sayonce.service.names import DEPLOYMENT
from sayonce.service.settings import service_settings
from sayonce.settings import Settings
from sayonce_flows.pictures.flow import FLOW, POOL, painting_key

_POLL_SECONDS = 0.5
_NO_WORKER = "No picture worker is online. Start `sayonce paint` on the GPU's machine."


def remote_studio(
    client: PrefectClient, settings: Settings
) -> AbstractAsyncContextManager[Studio] | None:
    """None where this machine makes its own pictures."""
    if not service_settings(settings).remote_pictures:
        return None
    return nullcontext(_RemoteStudio(client, settings.image_timeout))


@dataclass(frozen=True)
class _RemoteStudio:
    client: PrefectClient
    timeout: float

    async def paint(self, order: Order) -> Painting:
        await self._require_worker()
        deployment = await self.client.read_deployment_by_name(f"{FLOW}/{DEPLOYMENT}")
        parameters = {"order": order.model_dump()}
        run = await self.client.create_flow_run_from_deployment(
            deployment.id, parameters=parameters
        )
        try:
            await asyncio.wait_for(self._await_end(run.id), self.timeout)
        except TimeoutError:
            raise SayonceError(
                f"The picture worker took over {self.timeout:g} s. Raise image_timeout."
            ) from None
        finally:
            await self._withdraw(run.id)
        same_key = ArtifactFilter.model_validate({"key": {"any_": [painting_key(run.id)]}})
        (artifact,) = await self.client.read_artifacts(artifact_filter=same_key, limit=1)
        await self.client.delete_artifact(artifact.id)  # the article's journal keeps the picture
        return Painting.model_validate_json(json.dumps(artifact.data))

    async def _await_end(self, run_id: UUID) -> None:
        while (
            not (state := (await self.client.read_flow_run(run_id)).state) or not state.is_final()
        ):
            await asyncio.sleep(_POLL_SECONDS)
            await self._require_worker()
        if not state.is_completed():
            raise SayonceError(state.message or f"The picture's run ended as {state.name}.")

    async def _withdraw(self, run_id: UUID) -> None:
        """So that a worker does not later paint what nobody waits for."""
        with suppress(httpx.HTTPError, ObjectNotFound):
            state = (await self.client.read_flow_run(run_id)).state
            if state and not state.is_final():
                await self.client.set_flow_run_state(run_id, Cancelled(), force=True)

    async def _require_worker(self) -> None:
        try:
            await self.client.read_work_pool(POOL)
        except ObjectNotFound:
            raise SayonceError(_NO_WORKER) from None
        workers = await self.client.read_workers_for_work_pool(POOL)
        if not any(worker.status == WorkerStatus.ONLINE for worker in workers):
            raise SayonceError(_NO_WORKER)
