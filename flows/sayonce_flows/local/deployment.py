"""Puts write-article/default on the local server."""

from uuid import UUID

from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.actions import DeploymentUpdate, WorkPoolCreate
from prefect.exceptions import ObjectNotFound
from prefect.workers.process import ProcessWorker

from sayonce.service.names import DEPLOYMENT, FLOW, POOL
from sayonce_flows.write import write_article


async def deploy(client: PrefectClient) -> UUID:
    """Prefect's own `deploy` would wipe what people have changed in the UI."""
    try:
        await client.read_work_pool(POOL)
    except ObjectNotFound:
        template = ProcessWorker.get_default_base_job_template()
        await client.create_work_pool(
            WorkPoolCreate(name=POOL, type=ProcessWorker.type, base_job_template=template)
        )
    try:
        deployment = (await client.read_deployment_by_name(f"{FLOW}/{DEPLOYMENT}")).id
    except ObjectNotFound:
        flow_id = await client.create_flow(write_article)
        deployment = await client.create_deployment(
            flow_id, DEPLOYMENT, work_pool_name=POOL, pull_steps=[]
        )
    form = write_article.parameters.model_dump_for_openapi()
    for name, field in form["properties"].items():
        field["title"] = name.replace("_", " ").capitalize()
    current = DeploymentUpdate(
        entrypoint=f"{write_article.fn.__module__}.{write_article.fn.__name__}",
        description="Write one article from a brief.",
        parameter_openapi_schema=form,
        enforce_parameter_schema=True,
    )
    await client.update_deployment(deployment, current)
    return deployment
