"""After downtime, a schedule makes up one firing at most."""

import datetime

from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun


async def is_superseded(client: PrefectClient, run: FlowRun) -> bool:
    """Whether the run is a schedule's firing, and a later one is already due.

    Prefect books firings ahead, and after downtime starts every one that it had booked.
    """
    if not (run.auto_scheduled and run.created_by and run.expected_start_time):
        return False
    later_and_due = {
        "created_by": {"id_": [run.created_by.id]},
        "expected_start_time": {
            "after_": run.expected_start_time + datetime.timedelta(milliseconds=1),
            "before_": datetime.datetime.now(datetime.UTC),
        },
    }
    later = FlowRunFilter.model_validate(later_and_due)
    return bool(await client.read_flow_runs(flow_run_filter=later, limit=1))
