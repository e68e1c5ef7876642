"""The tend-backlog flow."""

import logging
from typing import Any

from prefect import flow
from prefect.client.schemas.objects import State

from sayonce.calendar.backlog.rounds import run_round
from sayonce.service.names import BACKLOG_FLOW
from sayonce_flows.calendar.firing import Firing, fire

log = logging.getLogger("sayonce")


@flow(name=BACKLOG_FLOW, persist_result=False)
async def tend_backlog() -> State[Any]:
    """Propose topics, drop what is covered, reorder the backlog, and take its top topic."""
    return await fire(_round)


async def _round(firing: Firing) -> str:
    outcome = await run_round(firing.jobs, firing.settings, firing.calendar, str(firing.id))
    for entry in outcome.proposed:
        log.info("Proposed “%s” as %s. %s", entry.brief.topic, entry.id, entry.reason)
    for topic, fault in outcome.dropped.items():
        log.info("“%s” %s.", topic, fault)
    return outcome.summary
