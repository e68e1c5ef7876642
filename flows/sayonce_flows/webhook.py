"""Announces the end of a run, signed as Standard Webhooks specifies."""

import asyncio
import base64
import datetime
import hashlib
import hmac
import json
import time
from typing import Any
from uuid import UUID

import httpx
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
    async with httpx.AsyncClient(timeout=10) as http:
        for wait in (0, *RETRY_WAITS):
            await asyncio.sleep(wait)
            headers = _signed(f"{run_id}-{outcome}", body)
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


def _signed(message_id: str, body: str) -> dict[str, str]:
    timestamp = str(int(time.time()))
    digest = hmac.digest(webhook_key(), f"{message_id}.{timestamp}.{body}".encode(), hashlib.sha256)
    return {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
    }
