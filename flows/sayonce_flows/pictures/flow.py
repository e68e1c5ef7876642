"""The paint-picture flow. Its process is light: the model stays loaded in the machine's studio."""

from typing import Any

from prefect import flow
from prefect.client.orchestration import get_client
from prefect.client.schemas.actions import ArtifactCreate
from prefect.client.schemas.objects import State
from prefect.runtime import flow_run
from prefect.states import Completed, Failed

from sayonce.domain.figure import Order
from sayonce.errors import SayonceError
from sayonce.figures.studio.client import painting_studio
from sayonce.service.names import PICTURE_FLOW, artifact_key
from sayonce.settings import load_settings
from sayonce_flows.steps import engine_messages


@flow(name=PICTURE_FLOW, persist_result=False)
async def paint_picture(order: Order) -> State[Any]:
    """Diffuse and describe one picture. Articles' runs start this; nobody needs to."""
    try:
        with engine_messages():
            async with painting_studio(load_settings()) as studio:
                if studio is None:
                    raise SayonceError("The picture worker has no image model. Set image_model.")
                painting = await studio.paint(order)
    except SayonceError as error:
        return Failed(message=str(error))
    # As an artifact, so that the two machines need share nothing but the Prefect server.
    artifact = ArtifactCreate(
        key=artifact_key("painting", flow_run.id),
        type="result",
        data=painting.model_dump(mode="json"),
        flow_run_id=flow_run.id,
    )
    async with get_client() as client:
        await client.create_artifact(artifact)
    return Completed(message=f"Seed {painting.seed}: {painting.seen}")
