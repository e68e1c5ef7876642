"""A run's artifacts: what a person sees in the UI, and what a caller elsewhere fetches."""

import base64
import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import UUID

from PIL import Image
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.actions import ArtifactCreate, ArtifactUpdate
from prefect.client.schemas.filters import ArtifactFilter

from sayonce.domain.plan import Plan
from sayonce.domain.record import Record
from sayonce.domain.revision import POST, Revision
from sayonce.imaging.web import sized_copies
from sayonce.rendering.page import render_page, shown_images
from sayonce.rendering.post import read_post
from sayonce.rendering.report_units import dollars, duration
from sayonce.service.names import Exhibit, Gate, artifact_key
from sayonce.templating import Templates
from sayonce.text.inert import inert

PERCENT_BEFORE = {"plan": 0, "draft": 20, "frame": 60, "edit": 70, "figures": 90, "render": 95}
_THUMBNAIL = (800, 800)


@dataclass(frozen=True)
class Exhibits:
    client: PrefectClient
    run_id: UUID
    templates: Templates

    async def show_progress(self, percent: int, doing: str) -> None:
        await self._put("progress", "progress", float(percent), doing)

    async def show_waiting(self, gate: Gate) -> None:
        percent = PERCENT_BEFORE["draft" if gate == "plan" else "render"]
        await self.show_progress(percent, f"The {gate} waits for approval")

    async def show_plan(self, plan: Plan) -> None:
        await self._put("plan", "markdown", self.render("plan", plan=plan), "The plan")

    async def show_article(self, revision: Revision) -> None:
        article = read_post(revision.text, Path(POST))
        markdown = self.render("article", article=article, body=inert(article.body))
        # The UI can show a picture only from a data URI.
        for name, image in revision.images.items():
            markdown = markdown.replace(f"]({name}", f"]({_thumbnail(image)}")
        await self._put("article", "markdown", markdown, f"The article, revision {revision.number}")

    async def show_findings(self, record: Record) -> None:
        markdown = self.render("findings", record=record, dollars=dollars, duration=duration)
        await self._put("findings", "markdown", markdown, "Findings and cost")

    async def hand_over(self, revision: Revision, record: Record) -> None:
        """From the revision and not the folder, which a person may have changed since."""
        article = read_post(revision.text, Path(POST))
        text = {
            POST: revision.text,
            "index.html": render_page(article, self.templates, revision.images),
            "run.json": record.model_dump_json(indent=2) + "\n",
        }
        shown = revision.images | sized_copies(shown_images(article, revision.images))
        images = {name: base64.b64encode(data).decode() for name, data in shown.items()}
        files = {"revision": revision.number, "text": text, "base64": images}
        await self._put("files", "result", files, "The finished files, for the API")
        await self.show_progress(100, "Done")

    def render(self, name: str, **values: Any) -> str:
        return self.templates.render(f"artifacts/{name}.md", text=_as_text, **values)

    async def _put(self, exhibit: Exhibit, kind: str, data: Any, description: str) -> None:
        """One artifact a key, so that nobody reviews a text that has been replaced."""
        key = artifact_key(exhibit, self.run_id)
        same_key = ArtifactFilter.model_validate({"key": {"any_": [key]}})
        if earlier := await self.client.read_artifacts(artifact_filter=same_key, limit=1):
            update = ArtifactUpdate(data=data, description=description)
            await self.client.update_artifact(earlier[0].id, update)
        else:
            await self.client.create_artifact(
                ArtifactCreate(
                    key=key, type=kind, data=data, description=description, flow_run_id=self.run_id
                )
            )


def _as_text(text: str) -> str:
    """One line of Markdown with no markup in it, fit for a table's cell too."""
    return re.sub(r"[\\`*_\[\]<>&|~#]", r"\\\g<0>", " ".join(text.split()))


def _thumbnail(image: bytes) -> str:
    try:
        with Image.open(io.BytesIO(image)) as picture:
            picture.thumbnail(_THUMBNAIL)
            picture.save(small := io.BytesIO(), "WEBP", quality=80)
    except (OSError, Image.DecompressionBombError):  # an SVG, say: its alt text stands in
        return ""
    return f"data:image/webp;base64,{base64.b64encode(small.getvalue()).decode()}"
