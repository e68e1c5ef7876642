"""Has each entry written by a run of write-article, and follows that run to its end."""

import datetime
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.objects import State
from prefect.exceptions import ObjectNotFound
from prefect.states import Scheduled

from sayonce.calendar.settings import CalendarSettings
from sayonce.domain.entry import Entry
from sayonce.domain.job import Job
from sayonce.domain.moment import now
from sayonce.errors import SayonceError
from sayonce.service.names import DEPLOYMENT, FLOW, article_id
from sayonce.store.entries import Entries
from sayonce.store.jobs import Jobs

WRITING = "writing"
# Long enough in all to outlast an outage, or the day's spending cap.
RETRY_WAITS = tuple(datetime.timedelta(hours=hours) for hours in (0, 1, 4, 16, 48))


@dataclass(frozen=True)
class Writers:
    client: PrefectClient
    jobs: Jobs
    entries: Entries
    calendar: CalendarSettings

    async def start(self, entry: Entry) -> Entry:
        """A firing that dies before it has noted the run gets the same run the next time."""
        try:
            deployment = await self.client.read_deployment_by_name(f"{FLOW}/{DEPLOYMENT}")
        except ObjectNotFound:
            raise SayonceError(f"{FLOW} is not deployed. Run `prefect deploy --all`.") from None
        run = await self.client.create_flow_run_from_deployment(
            deployment.id,
            parameters={
                # The calendar publishes it, on whatever the date is by then.
                "brief": entry.brief.model_dump(mode="json", exclude={"publish_to", "publish_at"}),
                "approve_plan": self.calendar.approve_plan,
                "approve_article": self.calendar.approve_article,
            },
            idempotency_key=f"{entry.id}-{entry.run}",
            tags=["calendar"],
        )
        begun = {"run": str(run.id), "article": article_id(run.id), "retries": 0, "note": ""}
        return self.entries.change(entry.id, stage="started", progress=WRITING, **begun)

    async def follow(self, entry: Entry) -> Entry:
        try:
            state = (await self.client.read_flow_run(UUID(entry.run))).state
        except ObjectNotFound:
            state = None
        changes = await self._changes(entry, state)
        return entry if entry.but(**changes) == entry else self.entries.change(entry.id, **changes)

    async def _changes(self, entry: Entry, state: State[Any] | None) -> dict[str, Any]:
        if state and state.is_paused():
            return {"progress": "waiting", "note": f"See `sayonce approve {entry.article} --show`."}
        if state and not (state.is_completed() or state.is_failed() or state.is_cancelled()):
            return {"progress": WRITING, "note": ""}  # a crashed run is about to be recovered
        job = self.jobs.find(entry.article)
        if job and job.verdict == "rejected":
            return {"progress": "rejected", "note": (state and state.message) or ""}
        if state and state.is_cancelled():
            return {"progress": "cancelled", "note": "To go on, choose Retry in its run's menu."}
        if job and job.written:  # by its run, or by `sayonce resume`
            return {"stage": "written", "note": _doubts(job)}
        if job and job.status == "running":
            return {"progress": WRITING, "note": ""}
        if state is None:  # the run was deleted, or the server's database was
            return {"stage": "queued"}
        waits = RETRY_WAITS[entry.retries :]
        if waits and state.timestamp + waits[0] <= now():
            again: State[Any] = Scheduled(name="Retrying", message="The calendar tries again.")
            await self.client.set_flow_run_state(UUID(entry.run), again)
            return {"progress": WRITING, "note": "", "retries": entry.retries + 1}
        outlook = " It will be tried again." * bool(waits)
        return {"progress": "failed", "note": f"{state.message}{outlook}"}


def _doubts(job: Job) -> str:
    twins = job.record.resembles if job.record else {}
    doubts = [f"It nearly duplicates “{title}” ({twin})." for twin, title in twins.items()]
    return " ".join(["It needs review."] * (job.status == "needs-review") + doubts)
