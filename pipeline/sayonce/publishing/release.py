"""Which status and date a post is to have."""

import datetime
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from sayonce.domain.moment import in_zone, now, read_moment, read_zone
from sayonce.errors import SayonceError
from sayonce.publishing.destination import Copy, Destination, Status


@dataclass(frozen=True)
class Wish:
    """What was asked for."""

    live: bool = False
    at: str = ""
    """Without `live`, it only dates the draft."""
    attended: bool = True
    """If not, only a target with `live = true` goes live."""
    held: str = ""
    """Why this text may not reach readers."""
    refuse_past: bool = False
    """Since a slip in the year would otherwise publish at once."""
    force: bool = False
    dry_run: bool = False

    def __post_init__(self) -> None:
        try:
            if self.at:
                read_moment(self.at)
        except ValueError as error:
            raise SayonceError(f"{error}.") from error


class Release(NamedTuple):
    status: Status
    date: datetime.datetime | None = None
    """None leaves it as it is."""
    note: str = ""
    asked: str = ""
    """For `Publication.asked`."""

    def holds_for(self, copy: Copy) -> bool:
        if self.date and self.date != copy.date:
            return False
        has_come = (self.status, copy.status) == ("scheduled", "live") and copy.is_due
        return copy.status == self.status or has_come


def decide(
    wish: Wish,
    destination: Destination[Any],
    copy: Copy | None,
    written: datetime.datetime | None,
    asked_before: str,
) -> Release:
    """`written` is the date in the post's front matter. Nothing released is ever taken back."""
    at = _zoned(read_moment(wish.at), destination) if wish.at else None
    if written and not written.tzinfo:
        written = written.replace(tzinfo=_zone_of(destination) or datetime.UTC)
    goes_live = wish.live and (wish.attended or destination.target.live) and not wish.held
    asked = f"{'live' if goes_live else 'draft'} {at.timestamp():.0f}" if at else ""
    is_repeated = bool(copy and asked) and asked == asked_before and not wish.force
    if copy and copy.is_released:
        kept = _kept(wish, copy, at, goes_live, is_repeated)
        release = kept or _going_live(wish, destination, at, written)
    elif goes_live:
        release = _going_live(wish, destination, at, written)
    else:
        why = wish.held or "the target does not have `live = true`"
        date = None if is_repeated else at or (None if copy else written)
        release = Release("draft", date, f"It stays a draft, since {why}." * wish.live)
    if not (copy and copy.status == release.status):
        destination.require_hidden(release.status)
    return release._replace(asked=asked or asked_before)


def _kept(
    wish: Wish, copy: Copy, at: datetime.datetime | None, goes_live: bool, is_repeated: bool
) -> Release | None:
    """For a live or scheduled post. None if it is to be given another time."""
    if wish.held:
        return Release(copy.status)
    if copy.status == "live" and at and at > now():
        return Release("live", note="It is live already, so it keeps its date.")
    if is_repeated or (at and at == copy.date):
        is_moved = at != copy.date
        return Release(copy.status, note="It keeps the time that it has there." * is_moved)
    if copy.status == "live":
        is_redated = goes_live and at and wish.attended and not wish.refuse_past
    else:  # a flow that names no time does not overrule one
        is_redated = goes_live and (at or wish.attended)
    return None if is_redated else Release(copy.status)


def _going_live(
    wish: Wish,
    destination: Destination[Any],
    at: datetime.datetime | None,
    written: datetime.datetime | None,
) -> Release:
    if at is None:
        return Release("live", min(written or now(), now()))
    if at > now():
        return Release("scheduled", max(at, now() + destination.notice))
    if wish.refuse_past:
        raise SayonceError(
            f"{at:%Y-%m-%d %H:%M %Z} has passed. To go live now with that date, add --live."
        )
    return Release("live", at)


def _zoned(moment: datetime.datetime, destination: Destination[Any]) -> datetime.datetime:
    if moment.tzinfo:
        return moment
    if (zone := _zone_of(destination)) is None:
        raise SayonceError(
            f"The site names no time zone for {moment:%Y-%m-%d %H:%M}. "
            "Add one, as in Europe/Berlin or UTC, to the time or as the target's `timezone`."
        )
    try:
        return in_zone(moment, zone)
    except ValueError as error:
        raise SayonceError(f"Bad time: {error}.") from error


def _zone_of(destination: Destination[Any]) -> datetime.tzinfo | None:
    if name := destination.target.timezone:
        return read_zone(name)
    with suppress(ValueError):  # the site names one that is unknown here
        return destination.timezone()
    return None
