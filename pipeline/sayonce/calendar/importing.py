"""Brings the stored calendar into line with a sheet."""

import datetime
from dataclasses import dataclass, field

from sayonce.calendar.matching import day_of, identity, match, topic_of
from sayonce.calendar.reading.rows import Post, Sheet
from sayonce.domain.entry import BACKLOG, UNDER_WAY, Entry

_PRUNED = "It was no longer in the imported file."


@dataclass
class Outcome:
    queued: dict[int, Entry] = field(default_factory=dict)
    """By row number, each entry that is now waiting to be written."""
    new: int = 0
    updated: int = 0
    unchanged: int = 0
    finished: int = 0
    past: list[Post] = field(default_factory=list)
    remarks: dict[int, str] = field(default_factory=dict)
    absent: list[Entry] = field(default_factory=list)
    """Imported earlier and not yet published, but not in this sheet."""


def merge(
    sheet: Sheet, entries: dict[str, Entry], today: datetime.date, include_past: bool, prune: bool
) -> Outcome:
    """Changes `entries`. Nothing is ever deleted from it."""
    outcome = Outcome()
    posts = _without_twins(sheet.posts, outcome)
    known = match(posts, entries.values())
    seen = {entry.id for entry in known.values()}
    outcome.absent = [
        entry
        for entry in entries.values()
        if entry.stage in UNDER_WAY and not (entry.id in seen or entry.reason or entry.withdrawn)
    ]
    for post in posts:
        old = known.get(post.number)
        is_waiting = old and not old.withdrawn and day_of(old.brief) == day_of(post.brief)
        if post.finished:
            outcome.finished += 1
            if old and old.stage in UNDER_WAY and not old.withdrawn:
                entries[old.id] = old.but(withdrawn=f"The sheet says “{post.finished}”.")
                outcome.remarks[post.number] = f"is “{post.finished}”, so {old.id} is withdrawn"
        elif old and old.stage == "delivered":
            outcome.finished += 1
            if not is_waiting:
                outcome.remarks[post.number] = (
                    f"was {old.status} on {day_of(old.brief)}; to write it anew, remove {old.id}"
                )
        elif day_of(post.brief) < today.isoformat() and not (include_past or is_waiting):
            outcome.past.append(post)
            if old and old.stage in UNDER_WAY and not old.withdrawn:
                outcome.remarks[post.number] = f"stays due on {day_of(old.brief)}, as {old.id}"
        else:
            entry = _updated(old, post, outcome) if old else Entry(brief=post.brief)
            outcome.new += old is None
            entries[entry.id] = entry
            if entry.stage == "queued":
                outcome.queued[post.number] = entry
    if prune:
        entries.update({entry.id: entry.but(withdrawn=_PRUNED) for entry in outcome.absent})
    return outcome


def _without_twins(posts: list[Post], outcome: Outcome) -> list[Post]:
    """Of two rows for one post, one that is finished has the last word."""
    firsts: dict[tuple[str, str, str], Post] = {}
    for post in sorted(posts, key=lambda post: not post.finished):
        if (first := firsts.setdefault(identity(post.brief), post)) is not post:
            if post.finished:
                outcome.finished += 1
            else:
                outcome.remarks[post.number] = f"repeats row {first.number}, and is left out"
    return sorted(firsts.values(), key=lambda post: post.number)


def _updated(old: Entry, post: Post, outcome: Outcome) -> Entry:
    stage = "queued" if old.stage in BACKLOG else old.stage
    entry = old.but(brief=post.brief, stage=stage, withdrawn="")
    outcome.updated += entry != old
    outcome.unchanged += entry == old
    delivery = {"publish_at": old.brief.publish_at, "publish_to": old.brief.publish_to}
    if stage != "queued" and post.brief.but(**delivery) != old.brief:
        outcome.remarks[post.number] = (
            f"is begun already, as article {old.article}, so only a new date or target counts"
        )
    elif topic_of(post.brief) != topic_of(old.brief):
        outcome.remarks[post.number] = f"takes the place of “{old.brief.topic}”"
    return entry
