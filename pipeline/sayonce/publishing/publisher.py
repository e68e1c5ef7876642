"""Publishes one post to one destination.

Every step first looks at what is there, so after a lost reply or a kill the cure is to run again.
"""

import datetime
import logging
import time
from dataclasses import replace
from itertools import count
from typing import Any

from sayonce.errors import SayonceError
from sayonce.publishing.destination import Copy, Destination, InterruptionError, Packed
from sayonce.publishing.edits import refuse_to_undo
from sayonce.publishing.post import Post
from sayonce.publishing.receipt import DifferenceError, Receipt, difference, differing
from sayonce.publishing.release import Release, Wish, decide
from sayonce.store.publications import Publications

log = logging.getLogger(__name__)

RETRY_WAITS = (5, 20)
SETTLING_SECONDS = 5  # between looks for what a request without a reply may yet do
_REACH = {"trashed": 0, "draft": 0, "scheduled": 1, "live": 2}


def publish(
    post: Post, destination: Destination[Any], publications: Publications, wish: Wish
) -> Receipt:
    with publications.holding():
        publishing = _Publishing(post.key, destination, publications, wish)
        if (tried := publishing.record.tried) and abs(time.time() - tried) < SETTLING_SECONDS:
            time.sleep(min(SETTLING_SECONDS, destination.lag))
        for wait in RETRY_WAITS:
            try:
                return publishing.attempt(post)
            except InterruptionError:
                time.sleep(wait)
        return publishing.attempt(post)


class _Publishing:
    def __init__(
        self, key: str, destination: Destination[Any], publications: Publications, wish: Wish
    ) -> None:
        self.destination = destination
        self.publications = publications
        self.wish = wish
        self.record = publications.get(key)
        # It lasts through the attempts, since one whose reply was lost did its work too.
        self.receipt = Receipt()

    def attempt(self, post: Post) -> Receipt:
        copy = self._find(post) or self._await_draft(post)
        release = decide(self.wish, self.destination, copy, post.date, self.record.asked)
        slug = self._free_slug(post, copy)
        is_numbered = post.may_renumber and slug != post.slug
        notes = [release.note, f"Another post has its slug, so it is {slug}." * is_numbered]
        post = replace(post, slug=slug, date=release.date)
        uploads, missing = self._find_images(post, copy)
        packed = self.destination.pack(post, uploads, copy)
        self._require_consent(copy, release, packed)
        self._count(copy, release, packed, missing)
        if self.wish.dry_run:
            receipt = self._forecast(copy, release, packed)
        else:
            if missing:
                uploads |= {name: self._upload(post, name, copy) for name in missing}
                copy = copy and self._find(post)  # uploading leaves a person time to edit
                packed = self.destination.pack(post, uploads, copy)
                self._require_consent(copy, release, packed)
            copy = self._release(self._save(copy, packed), release)
            self._note_seen(copy, begun=None, tried=None, asked=release.asked)
            self.destination.finish(copy)
            if copy.status == "scheduled" and copy.is_due:  # finishing may have released it
                copy = self._read_back("")
            receipt = self.receipt.but(status=copy.status, date=copy.date, address=copy.address)
        notes.append(self.destination.reminder * (receipt.status == "scheduled"))
        return receipt.but(notes=tuple(filter(None, notes)))

    def _count(
        self, copy: Copy | None, release: Release, packed: Packed, missing: list[str]
    ) -> None:
        action = self.receipt.action
        if copy is None:
            action = "created"
        elif missing or differing(packed.fields, copy.fields) or not release.holds_for(copy):
            action = "created" if action == "created" else "updated"
        uploads = tuple(dict.fromkeys([*self.receipt.uploads, *missing]))
        self.receipt = Receipt(action=action, uploads=uploads)

    def _forecast(self, copy: Copy | None, release: Release, packed: Packed) -> Receipt:
        receipt = self.receipt.but(status=release.status, date=release.date)
        if copy is None:
            return receipt
        changed = differing(packed.fields, copy.fields)
        shown = difference(copy.fields, packed.fields, changed, ("there now", "to be sent"))
        return receipt.but(date=release.date or copy.date, address=copy.address, difference=shown)

    def _find(self, post: Post) -> Copy | None:
        """A restored site may have given the id to another post, and a person may drop the key."""
        copy = self.destination.find(post.key, self.record.copy_id)
        is_ours = copy and (copy.key == post.key if copy.key else post.goes_by(copy.slug))
        return copy if is_ours or not self.record.copy_id else self.destination.find(post.key, "")

    def _await_draft(self, post: Post) -> Copy | None:
        """A request to create it that got no reply may still be carried out, and make a twin."""
        record = self.record
        if record.copy_id or not (record.sent and record.tried) or self.wish.dry_run:
            return None
        deadline = min(record.tried, time.time()) + self.destination.lag
        if time.time() < deadline:
            log.info("Waiting to see whether a request that got no reply has made the post.")
        while time.time() < deadline:
            time.sleep(SETTLING_SECONDS)
            if copy := self._find(post):
                return copy
        self._note(tried=None)
        return None

    def _free_slug(self, post: Post, copy: Copy | None) -> str:
        if copy and copy.slug and (post.slug_is_from_title or post.goes_by(copy.slug)):
            return copy.slug
        slug, numbers = post.slug, count(2)
        while (holder := self.destination.holder_of(slug)) and not (copy and holder.id == copy.id):
            if not post.may_renumber:
                adopt = f" If it is this very post, add `publish_id: {holder.key}` there instead."
                raise SayonceError(
                    f"Another post has the slug {slug!r} ({holder.address}). "
                    f"Choose another with `slug:` in the front matter.{adopt * bool(holder.key)}"
                )
            slug = f"{post.slug}-{next(numbers)}"
        return slug

    def _find_images(self, post: Post, copy: Copy | None) -> tuple[dict[str, Any], list[str]]:
        since = datetime.datetime.fromtimestamp(self.record.begun or time.time(), datetime.UTC)
        found = {
            image.name: self.destination.find_image(post, image, copy, since)
            for image in self.destination.images_of(post)
        }
        missing = [name for name, upload in found.items() if upload is None]
        return {name: upload for name, upload in found.items() if upload is not None}, missing

    def _require_consent(self, copy: Copy | None, release: Release, packed: Packed) -> None:
        if self.wish.held and copy and copy.is_released and differing(packed.fields, copy.fields):
            raise SayonceError(
                f"The post is {copy.status}, and {self.wish.held}. "
                "To update it, run `sayonce publish`."
            )
        if not self.wish.force:
            refuse_to_undo(self.record, copy, release.status, packed.fields)

    def _upload(self, post: Post, name: str, copy: Copy | None) -> Any:
        self._note_attempt()
        return self.destination.upload(post, post.images[name], copy)

    def _save(self, copy: Copy | None, packed: Packed) -> Copy:
        if copy and not differing(packed.fields, copy.fields):
            return copy
        before = {"seen": copy.fields, "copy_id": copy.id} if copy else {"seen": {}, "copy_id": ""}
        self._note_attempt(sent=packed.fields, released=self._was_released(copy), **before)
        try:
            copy_id = packed.save()
        except SayonceError as error:
            if not (copy or isinstance(error, InterruptionError)):  # no draft is on its way
                self._note(tried=None)
            raise
        copy = self._read_back(copy_id)
        if damaged := differing(packed.fields, copy.fields):
            self._note_seen(copy)  # or the damage would pass for a person's edit
            raise DifferenceError(
                f"{copy.address} did not keep the {' and '.join(damaged)} as sent, so its status "
                f"is still {copy.status}. A plugin or the user's role may be the cause.",
                difference(packed.fields, copy.fields, damaged, ("as sent", "there now")),
            )
        return copy

    def _release(self, copy: Copy, release: Release) -> Copy:
        # A person may have released it since that was decided.
        if _REACH[copy.status] > _REACH[release.status] or release.holds_for(copy):
            return copy
        self._note_seen(copy)
        self.destination.set_status(copy, release.status, release.date)
        if not release.holds_for(copy := self._read_back(copy.id)):
            raise SayonceError(
                f"{copy.address} was to be {release.status} with the date {release.date}, but is "
                f"{copy.status} with {copy.date}. Check the clocks of both machines."
            )
        return copy

    def _read_back(self, copy_id: str) -> Copy:
        if (copy := self.destination.find(self.record.key, copy_id)) is None:
            raise SayonceError("The post was accepted, but cannot be read back. Look at the site.")
        return copy

    def _was_released(self, copy: Copy | None) -> bool:
        return bool(copy and copy.is_released) or (self.record.released and not self.wish.force)

    def _note_attempt(self, **changes: Any) -> None:
        self._note(begun=self.record.begun or time.time(), tried=time.time(), **changes)

    def _note_seen(self, copy: Copy, **changes: Any) -> None:
        self._note(
            copy_id=copy.id, released=self._was_released(copy), seen=copy.fields, sent={}, **changes
        )

    def _note(self, **changes: Any) -> None:
        self.record = self.publications.save(self.record.but(**changes))
