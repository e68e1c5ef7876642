"""Puts a flow's default deployment on the server."""

from typing import Any
from uuid import UUID

from prefect import Flow
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.actions import DeploymentUpdate, WorkPoolCreate
from prefect.exceptions import ObjectNotFound
from prefect.workers.process import ProcessWorker

from sayonce.service.names import DEPLOYMENT, POOL


async def deploy(client: PrefectClient, flow: Flow[..., Any], pool: str = POOL) -> UUID:
    """Prefect's own `deploy` would wipe what people have changed in the UI."""
    try:
        await client.read_work_pool(pool)
    except ObjectNotFound:
        template = ProcessWorker.get_default_base_job_template()
        await client.create_work_pool(
            WorkPoolCreate(name=pool, type=ProcessWorker.type, base_job_template=template)
        )
    try:
        deployment = (await client.read_deployment_by_name(f"{flow.name}/{DEPLOYMENT}")).id
    except ObjectNotFound:
        flow_id = await client.create_flow(flow)
        deployment = await client.create_deployment(
            flow_id, DEPLOYMENT, work_pool_name=pool, pull_steps=[]
        )
    form = flow.parameters.model_dump_for_openapi()
    for name, field in form["properties"].items():
        field["title"] = name.replace("_", " ").capitalize()
    current = DeploymentUpdate(
        entrypoint=f"{flow.fn.__module__}.{flow.fn.__name__}",
        description=(flow.description or "").partition("\n")[0],
        parameter_openapi_schema=form,
        enforce_parameter_schema=True,
    )
    await client.update_deployment(deployment, current)
    return deployment
