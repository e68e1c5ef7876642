"""Reads flow runs, which Prefect hands out a page at a time."""

from typing import Any

from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.filters import FlowFilter, FlowRunFilter
from prefect.client.schemas.objects import FlowRun


def in_state(*types: str) -> dict[str, Any]:
    return {"state": {"type": {"any_": types}}}


async def runs_where(
    client: PrefectClient, conditions: dict[str, Any], flows: list[str] | None = None
) -> list[FlowRun]:
    runs: list[FlowRun] = []
    while page := await client.read_flow_runs(
        flow_filter=FlowFilter.model_validate({"name": {"any_": flows}}) if flows else None,
        flow_run_filter=FlowRunFilter.model_validate(conditions),
        offset=len(runs),
    ):
        runs += page
    return runs
