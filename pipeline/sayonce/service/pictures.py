"""Orders pictures from `sayonce paint` workers, through the Prefect server."""

import asyncio
import json
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any

from sayonce.domain.figure import Order, Painting
from sayonce.errors import SayonceError
from sayonce.figures.studio.client import Studio
from sayonce.service.client import Client, Run
from sayonce.service.home import ServiceHome
from sayonce.service.names import DEPLOYMENT, PICTURE_FLOW, PICTURE_POOL, artifact_key
from sayonce.service.settings import service_settings
from sayonce.settings import Settings

_POLL_SECONDS = 0.5


def remote_studio(settings: Settings) -> AbstractAsyncContextManager[Studio] | None:
    """None where this machine makes its own pictures."""
    if not service_settings(settings).remote_pictures:
        return None
    return nullcontext(_RemoteStudio(Client(ServiceHome(settings.home)), settings.image_timeout))


@dataclass(frozen=True)
class _RemoteStudio:
    client: Client
    timeout: float

    async def paint(self, order: Order) -> Painting:
        await self._require_worker()
        deployment = await self._send("GET", f"deployments/name/{PICTURE_FLOW}/{DEPLOYMENT}")
        body = {"parameters": {"order": order.model_dump()}}
        path = f"deployments/{deployment['id']}/create_flow_run"
        run = Run.from_json(await self._send("POST", path, body))
        try:
            async with asyncio.timeout(self.timeout):
                while not run.ended and run.state_type != "CRASHED":
                    await asyncio.sleep(_POLL_SECONDS)
                    await self._require_worker()
                    run = await asyncio.to_thread(self.client.run, run.id)
        except TimeoutError:
            raise SayonceError(
                f"The picture worker took over {self.timeout:g} s. Raise image_timeout."
            ) from None
        finally:
            if not run.ended:  # or a worker would later paint what nobody waits for
                cancelled = {"state": {"type": "CANCELLED"}, "force": True}
                with suppress(SayonceError):
                    await self._send("POST", f"flow_runs/{run.id}/set_state", cancelled)
        if run.state_type != "COMPLETED":
            raise SayonceError(run.message or f"The picture's run ended as {run.state_name}.")
        query = {"artifacts": {"key": {"any_": [artifact_key("painting", run.id)]}}}
        (artifact,) = await self._send("POST", "artifacts/filter", query)
        # The article's journal keeps the picture, so the server need not.
        await asyncio.to_thread(self.client.send, "DELETE", f"artifacts/{artifact['id']}")
        return Painting.model_validate_json(json.dumps(artifact["data"]))

    async def _require_worker(self) -> None:
        query = {"work_pools": {"name": {"any_": [PICTURE_POOL]}}}
        pools = await self._send("POST", "work_pools/filter", query)
        if not any(pool["status"] == "READY" for pool in pools):  # it is while a worker polls it
            raise SayonceError(
                "No picture worker is online. Start `sayonce paint` on the GPU's machine."
            )

    async def _send(self, method: str, path: str, body: object = None) -> Any:
        return (await asyncio.to_thread(self.client.send, method, path, body)).json()
