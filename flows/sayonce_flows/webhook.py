"""Announces the end of a run, signed as Standard Webhooks specifies."""

import asyncio
import base64
import datetime
import hashlib
import hmac
import json
import time
from itertools import pairwise
from typing import Any
from uuid import UUID

import httpx
from prefect.client.orchestration import get_client
from prefect.client.schemas.objects import State
from prefect.logging import get_logger

from sayonce.domain.record import Record
from sayonce.service.names import article_id, artifact_key
from sayonce.service.settings import ServiceSettings, webhook_key

RETRY_WAITS = (1, 4, 15)


async def announce(
    service: ServiceSettings, run_id: UUID, state: State[Any], record: Record | None = None
) -> None:
    """A receiver that is down gets a few more tries, and never fails the article."""
    if not service.webhook_url:
        return
    outcome = str(state.name).lower()
    data = {
        "run": str(run_id),
        "article": article_id(run_id),
        "message": state.message,
        "record": record and record.model_dump(mode="json"),
        "files": artifact_key("files", run_id) if state.is_completed() else None,
    }
    now = datetime.datetime.now(datetime.UTC).isoformat()
    body = json.dumps({"type": f"article.{outcome}", "timestamp": now, "data": data})
    # Receivers drop a repeated id, and a second failure is news.
    retries = await _retries_of(run_id)
    message_id = f"{run_id}-{outcome}" + f"-{retries}" * bool(retries)
    async with httpx.AsyncClient(timeout=10) as http:
        for wait in (0, *RETRY_WAITS):
            await asyncio.sleep(wait)
            headers = _signed(message_id, body)
            try:
                url = service.webhook_url.get_secret_value()
                response = await http.post(url, content=body, headers=headers)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                fault = type(error).__name__  # its message may quote the address
                continue
            if response.is_success:
                return
            fault = f"status {response.status_code}"
    get_logger("flow_runs").warning(
        "The webhook was not delivered: %s.", fault, extra={"flow_run_id": str(run_id)}
    )


async def _retries_of(run_id: UUID) -> int:
    """How often it went on after an end. A recovery is none."""
    async with get_client() as client:
        states = sorted(await client.read_flow_run_states(run_id), key=lambda s: s.timestamp)
    return sum(
        before.is_final() and not before.is_crashed() and after.is_scheduled()
        for before, after in pairwise(states)
    )


def _signed(message_id: str, body: str) -> dict[str, str]:
    timestamp = str(int(time.time()))
    digest = hmac.digest(webhook_key(), f"{message_id}.{timestamp}.{body}".encode(), hashlib.sha256)
    return {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
    }
