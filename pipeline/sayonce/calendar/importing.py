"""Brings the stored calendar into line with a sheet."""

import datetime
from dataclasses import dataclass, field, replace

from sayonce.calendar.matching import day_of, identity, match, topic_of
from sayonce.calendar.reading.rows import Post, Sheet
from sayonce.domain.brief import Brief
from sayonce.domain.entry import BACKLOG, Entry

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
    imported = (entry for entry in entries.values() if not entry.round)
    outcome.absent = [entry for entry in imported if entry.is_under_way and entry.id not in seen]
    for post in posts:
        old = known.get(post.number)
        same_day = old and not old.withdrawn and day_of(old.brief) == day_of(post.brief)
        if post.is_unusable:
            if old and old.is_under_way and post.number in sheet.bad:
                outcome.remarks[post.number] = f"stays due on {day_of(old.brief)}, as {old.id}"
            elif old and old.is_under_way:
                entries[old.id] = old.but(withdrawn="The sheet gives it no date.")
                outcome.remarks[post.number] = f"has lost its date, so {old.id} is withdrawn"
        elif post.finished and not (post.is_in_hand and old and old.is_under_way):
            outcome.finished += 1
            if old and old.is_under_way:
                entries[old.id] = old.but(withdrawn=f"The sheet says “{post.finished}”.")
                outcome.remarks[post.number] = f"is “{post.finished}”, so {old.id} is withdrawn"
        elif old and old.stage == "delivered":
            outcome.finished += 1
            if not (same_day and set(post.brief.publish_to) <= set(old.arrivals)):
                outcome.remarks[post.number] = (
                    f"was {old.status} on {day_of(old.brief)}; to send it elsewhere, run "
                    f"`sayonce publish {old.article}`, and to write it anew, remove {old.id}"
                )
        elif old and post.finished:
            entries[old.id] = _updated(
                old, post, _redated(old.brief, post.brief.but(publish_to=())), outcome
            )
        elif day_of(post.brief) < today.isoformat() and not (include_past or same_day):
            outcome.past.append(post)
            if old and old.is_under_way:
                outcome.remarks[post.number] = f"stays due on {day_of(old.brief)}, as {old.id}"
        else:
            entry = _updated(old, post, post.brief, outcome) if old else Entry(brief=post.brief)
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
    for post in sorted(posts, key=lambda post: (post.is_unusable, not post.finished)):
        if (first := firsts.setdefault(identity(post.brief), post)) is not post:
            if post.finished:
                outcome.finished += 1
            elif not post.is_unusable:
                targets = tuple(dict.fromkeys(first.brief.publish_to + post.brief.publish_to))
                united = first.brief.but(publish_to=targets)
                firsts[identity(post.brief)] = replace(first, brief=united)
                outcome.remarks[post.number] = (
                    f"repeats row {first.number}, and is one post with it"
                )
    return sorted(firsts.values(), key=lambda post: post.number)


def _redated(old: Brief, new: Brief) -> Brief:
    return old.but(
        publish_at=new.publish_at or old.publish_at, publish_to=new.publish_to or old.publish_to
    )


def _updated(old: Entry, post: Post, brief: Brief, outcome: Outcome) -> Entry:
    stage = "queued" if old.stage in BACKLOG else old.stage
    brief = brief.but(publish_to=brief.publish_to or old.brief.publish_to)
    remarks = []
    if old.brief.publish_at and day_of(brief) != day_of(old.brief):
        remarks.append(f"moves from {day_of(old.brief)} to {day_of(brief)}")
    if stage != "queued" and brief != (brief := _redated(old.brief, brief)):
        remarks.append(f"is begun as article {old.article}, so only a new date or target counts")
    elif topic_of(brief) != topic_of(old.brief):
        remarks.append(f"takes the place of “{old.brief.topic}”")
    if remarks:
        outcome.remarks[post.number] = ", and ".join(remarks)
    entry = old.but(brief=brief, stage=stage, withdrawn="")
    outcome.updated += entry != old
    outcome.unchanged += entry == old
    return entry
