"""The run-calendar flow. Each firing works from what is stored, so a missed one loses nothing."""

import asyncio
import logging
from typing import Any

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State

from sayonce.calendar.delivering import deliver_entry
from sayonce.domain.entry import Entry
from sayonce.domain.moment import now
from sayonce.errors import SayonceError
from sayonce.service.names import CALENDAR_FLOW
from sayonce.service.settings import service_settings
from sayonce.store.entries import Entries
from sayonce_flows.calendar.firing import Firing, fire
from sayonce_flows.calendar.writers import WRITING, Writers

log = logging.getLogger("sayonce")


@flow(name=CALENDAR_FLOW, persist_result=False)
async def run_calendar() -> State[Any]:
    """Start the calendar's articles that are due, and publish those whose date has come."""
    return await fire(_tend)


async def _tend(firing: Firing) -> str:
    calendar, entries = firing.calendar, Entries(firing.jobs.database)
    writers = Writers(firing.client, firing.jobs, entries, calendar)
    with firing.jobs.holding("calendar"):
        followed = [await writers.follow(entry) for entry in entries.due("started")]
        sent = [
            await _publish(firing, entry)
            for listed in entries.due("written", now())
            if listed.brief.publish_to and _is_still_due(entry := entries.get(listed.id))
        ]
        writing = sum(entry.status == WRITING for entry in followed)
        room = max(0, calendar.at_once - writing)
        due = entries.due("queued", now() + calendar.lead, limit=room)
        for entry in due:
            log.info("Began “%s” as %s.", entry.brief.topic, (await writers.start(entry)).article)
    failed = [entry for entry in sent if entry.stage != "delivered"]
    outcome = f"Began {len(due)}, and published {len(sent) - len(failed)}."
    if failed:
        causes = (a.remark for entry in failed for a in entry.arrivals.values() if a.failed)
        raise SayonceError(
            f"{outcome} The next firing tries {len(failed)} more again. "
            + " ".join(dict.fromkeys(causes))
        )
    return outcome


def _is_still_due(entry: Entry) -> bool:
    """An import may have withdrawn or moved it while others were being published."""
    return not entry.withdrawn and entry.due <= now()


async def _publish(firing: Firing, entry: Entry) -> Entry:
    gated = firing.calendar.approve_article or service_settings(firing.settings).approve_article

    @task(task_run_name=f"publish {entry.article}", cache_policy=NO_CACHE, persist_result=False)
    async def publish() -> Entry:
        sent = await asyncio.to_thread(deliver_entry, firing.jobs, entry, firing.settings, gated)
        for arrival in sent.arrivals.values():
            log.info("“%s”: %s %s", entry.brief.topic, arrival.address, arrival.remark)
        return sent

    return await publish()
