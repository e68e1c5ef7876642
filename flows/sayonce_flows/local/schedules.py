"""Brings the files' schedules to the local server, and keeps what was changed in the UI."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from uuid import UUID

import yaml
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.actions import DeploymentScheduleCreate
from prefect.client.schemas.schedules import CronSchedule
from pydantic import ValidationError

import sayonce_flows
from sayonce.errors import SayonceError, explain
from sayonce.service.settings import Schedule, ServiceSettings, Timing
from sayonce.text.files import MAX_POST_BYTES, read_text, write_whole

_PACKAGE = Path(sayonce_flows.__file__).parent
# The working folder's, or else ours: inside a wheel's package, or at the top of a checkout.
_FILES = [folder / "prefect.yaml" for folder in (Path(), _PACKAGE, _PACKAGE.parents[1])]


def read_schedules(service: ServiceSettings) -> dict[str, Schedule]:
    """Those of prefect.yaml and of sayonce.toml, which wins where both use a name."""
    file = next(filter(Path.is_file, _FILES))
    try:
        project = yaml.safe_load(read_text(file, MAX_POST_BYTES)) or {}
        entries = [
            entry
            for deployment in project.get("deployments") or ()
            if str(deployment.get("entrypoint")).endswith("write_article")
            for entry in deployment.get("schedules") or ()
        ]
        named = dict(_named(entry, number) for number, entry in enumerate(entries, 1))
    except ValidationError as error:
        raise SayonceError(f"Bad schedule in {file}: {explain(error)}") from error
    except (yaml.YAMLError, AttributeError, TypeError, ValueError) as error:
        raise SayonceError(f"{file} is not a valid Prefect project: {error}") from error
    if len(named) < len(entries):
        raise SayonceError(f"Two schedules in {file} have the same slug. Rename one.")
    return named | service.schedules


def _named(entry: dict[str, Any], number: int) -> tuple[str, Schedule]:
    name = str(entry.pop("slug", f"schedule-{number}"))
    parameters = entry.pop("parameters", {})
    return name, Schedule.model_validate({"timezone": "UTC"} | entry | parameters)


async def apply_schedules(
    client: PrefectClient, deployment: UUID, schedules: Mapping[str, Timing], memo: Path
) -> None:
    """Only what changed in the files since the last start, which `memo` remembers."""
    before = json.loads(memo.read_bytes()).get(str(deployment), {}) if memo.exists() else {}
    now = {
        name: schedule.model_dump(mode="json", exclude_defaults=True)
        for name, schedule in schedules.items()
    }
    changed = {name for name in before | now if before.get(name) != now.get(name)}
    ids = {stored.slug: stored.id for stored in await client.read_deployment_schedules(deployment)}
    for name in changed:
        if name not in schedules:
            if name in ids:
                await client.delete_deployment_schedule(deployment, ids[name])
            continue
        wanted = _for_prefect(name, schedules[name])
        if name in ids:  # in place, since a deletion drops every schedule's overdue firings
            await client.update_deployment_schedule(
                deployment, ids[name], wanted.active, wanted.schedule, parameters=wanted.parameters
            )
        else:
            await client.create_deployment_schedules(deployment, [wanted])
    write_whole(memo, json.dumps({str(deployment): now}, indent=2))


def _for_prefect(name: str, schedule: Timing) -> DeploymentScheduleCreate:
    return DeploymentScheduleCreate(
        slug=name,
        schedule=CronSchedule(cron=schedule.cron, timezone=schedule.timezone),
        active=schedule.active,
        parameters=schedule.model_dump(
            mode="json", exclude={"cron", "timezone", "active"}, exclude_defaults=True
        ),
    )
