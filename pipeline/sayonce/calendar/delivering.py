"""Publishes an entry whose date has come."""

from sayonce.delivery import deliver, open_article
from sayonce.domain.entry import Arrival, Entry
from sayonce.errors import SayonceError
from sayonce.publishing.release import Wish
from sayonce.publishing.targets import choose_targets
from sayonce.settings import Settings
from sayonce.store.entries import Entries
from sayonce.store.jobs import Jobs


def deliver_entry(jobs: Jobs, entry: Entry, settings: Settings, needs_approval: bool) -> Entry:
    """To each target that it has not reached. After a kill, the target's copy is found again."""
    arrivals = {
        target: arrival
        if (arrival := entry.arrivals.get(target)) and not arrival.failed
        else _arrive(jobs, entry, target, settings, needs_approval)
        for target in entry.brief.publish_to
    }
    stage = "written" if any(arrival.failed for arrival in arrivals.values()) else "delivered"
    return Entries(jobs.database).change(entry.id, stage=stage, arrivals=arrivals)


def _arrive(
    jobs: Jobs, entry: Entry, target: str, settings: Settings, needs_approval: bool
) -> Arrival:
    try:
        choose_targets([target], settings)  # it may have left sayonce.toml since the import
        parcel = open_article(jobs, entry.article, settings)
    except SayonceError as error:
        return Arrival(failed=True, remark=f"{target}: {error}")
    held = parcel.doubt(needs_approval)
    wish = Wish(live=True, at=entry.brief.publish_at, attended=False, held=held)
    receipt = deliver(jobs, parcel.post, target, settings, wish)
    return Arrival(
        address=receipt.address,
        is_live=receipt.status in ("live", "scheduled"),
        remark=" ".join(f"{target}: {line}" for line in (receipt.error, *receipt.notes) if line),
        failed=bool(receipt.error),
    )
