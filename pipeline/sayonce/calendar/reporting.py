"""What an import has to tell the person who made it."""

from functools import cache
from itertools import islice

from sayonce.archive import Archive
from sayonce.calendar.importing import Outcome
from sayonce.calendar.reading.rows import Sheet
from sayonce.settings import Settings
from sayonce.store.jobs import Jobs
from sayonce.text.meaning import Embedder

_COMPARED = 100  # the rest are compared with the archive when they are written


def flag_duplicates(jobs: Jobs, settings: Settings, outcome: Outcome) -> None:
    archive = cache(lambda language: Archive(jobs, Embedder(language, settings.cache), language))
    soonest = sorted(outcome.queued.items(), key=lambda row: row[1].due)
    for number, entry in islice(soonest, _COMPARED):
        if earlier := next(archive(entry.brief.language).like(entry.brief.topic), None):
            outcome.remarks.setdefault(number, f"nearly duplicates {earlier.name}")


def describe(rows: Sheet, outcome: Outcome, dry_run: bool, prune: bool) -> str:
    lines = [
        *outcome.remarks.items(),
        *rows.unready.items(),
        *(
            (p.number, f"was due on {p.brief.publish_at[:10]}: {p.brief.topic}")
            for p in outcome.past
        ),
        *((number, f"is bad: {cause}") for number, cause in rows.bad.items()),
    ]
    report = [f"Row {number} {remark}" for number, remark in sorted(lines)]
    if statuses := dict.fromkeys(f"“{post.finished}”" for post in rows.posts if post.finished):
        report.append(f"Took {', '.join(islice(statuses, 20))} to mean finished.")
    if to_do := sorted(f"“{status}”" for status in rows.open_statuses if status):
        report.append(f"Took {', '.join(to_do[:20])} to mean still to do.")
    if outcome.past:
        report.append("Rows whose date has passed are queued only with --include-past.")
    report += [f"Not in this file: {entry.id} {entry.brief.topic}" for entry in outcome.absent]
    if outcome.absent:
        report.append("Those are withdrawn." if prune else "Those stay; --prune withdraws them.")
    if any(not entry.brief.publish_to for entry in outcome.queued.values()):
        report.append("A post without a target is only written. Name one with --to.")
    counts = {
        "new": outcome.new,
        "updated": outcome.updated,
        "unchanged": outcome.unchanged,
        "finished": outcome.finished,
        "past": len(outcome.past),
        "left out": len(rows.unready),
        "bad": len(rows.bad),
    }
    total = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count) or "No rows"
    then = "This was a dry run." if dry_run else "`sayonce serve` writes and publishes what is due."
    return "\n".join([*report, f"{total}. {then}"])
