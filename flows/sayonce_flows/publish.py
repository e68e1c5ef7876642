"""The publish-article flow, and the step with which write-article ends."""

import asyncio
import logging
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from prefect import flow, task
from prefect.artifacts import acreate_table_artifact
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.runtime import flow_run
from prefect.states import Completed, Failed

from sayonce.delivery import Parcel, deliver, open_article, parcel_of
from sayonce.errors import SayonceError
from sayonce.publishing.receipt import Receipt
from sayonce.publishing.release import Wish
from sayonce.publishing.targets import choose_targets
from sayonce.service.names import PUBLISH_FLOW, artifact_key
from sayonce.service.settings import service_settings
from sayonce.settings import Settings, load_settings
from sayonce.store.jobs import Jobs
from sayonce_flows.recovery import as_sole_process

log = logging.getLogger("sayonce")


@flow(name=PUBLISH_FLOW, flow_run_name="Publish {article}", persist_result=False)
async def publish_article(
    article: str,
    to: tuple[str, ...] = (),
    live: bool = False,
    at: str = "",
    revision: int = 0,
    dry_run: bool = False,
    force: bool = False,
) -> State[Any]:
    """Publish a written article, or update it where it was published.

    Args:
        article: Its id, as `sayonce list` shows it.
        to: Names of targets in sayonce.toml. With none, those of its brief.
        live: Go live, on a target that has `live = true`. Otherwise it is a draft.
        at: When, as in 2030-05-17 09:00 Europe/Berlin. Without Live, it dates the draft.
        revision: 0 for the latest.
        dry_run: Only show what would change.
        force: Overwrite what a person changed at the target.
    """
    try:
        settings = load_settings()
        jobs, job_id = Jobs.open(settings), article.strip()
        wish = Wish(live=live, at=at.strip(), force=force, dry_run=dry_run)
        needs_approval = service_settings(settings).approve_article
        with as_sole_process(jobs):
            targets = choose_targets(to or jobs.get(job_id).brief.publish_to, settings)
            if revision:
                parcel = parcel_of(jobs, job_id, revision)
            else:
                parcel = open_article(jobs, job_id, settings)
            outcome = await publish_unattended(
                jobs, parcel, targets, settings, wish, needs_approval
            )
    except SayonceError as error:
        return Failed(message=str(error))
    return Completed(message=outcome)


async def publish_unattended(
    jobs: Jobs,
    parcel: Parcel,
    targets: Iterable[str],
    settings: Settings,
    wish: Wish,
    needs_approval: bool = False,
) -> str:
    """A task for each target. Says what became of each, or raises that if any failed."""
    wish = replace(wish, attended=False, held=parcel.doubt(needs_approval))
    receipts: list[Receipt] = []

    @task(
        name="publish",
        task_run_name="publish to {target}",
        cache_policy=NO_CACHE,
        persist_result=False,
    )
    async def publish(target: str) -> None:
        receipt = await asyncio.to_thread(deliver, jobs, parcel.post, target, settings, wish)
        receipts.append(receipt)
        for line in filter(None, [*receipt.remarks, receipt.difference]):
            log.info("%s: %s", target, line)
        if receipt.error:
            raise SayonceError(receipt.error)

    for target in targets:
        with suppress(SayonceError):  # the task has failed, and its receipt says why
            await publish(target)
    rows = [receipt.model_dump(mode="json") for receipt in receipts]
    heading = f"{'A dry run of' if wish.dry_run else 'Publishing'} {parcel.name}"
    await acreate_table_artifact(rows, artifact_key("published", flow_run.id), heading)
    lines = (" ".join([f"{r.summary(wish.dry_run).rstrip('.')}.", *r.notes]) for r in receipts)
    outcome = f"{heading}. {' '.join(lines)}"
    if any(receipt.error for receipt in receipts):
        raise SayonceError(outcome)
    return outcome
