"""WordPress 6.1 or later, through its REST API and an application password."""

import datetime
from collections.abc import Iterator
from functools import partial
from html import unescape
from pathlib import PurePath
from typing import Any

from sayonce.domain.moment import read_zone
from sayonce.errors import SayonceError
from sayonce.publishing.api import WebTarget, secret
from sayonce.publishing.destination import Copy, Destination, Packed, Page, Status
from sayonce.publishing.formats.blocks import Blocks, Medium, readable, wrap
from sayonce.publishing.formats.tree import nodes_in
from sayonce.publishing.kinds.wordpress_rest import TAXONOMIES, Rest, Terms, as_plain_field
from sayonce.publishing.post import Image, Post, marked_key, marker_for
from sayonce.templating import Templates

_STATUSES: dict[str, Status] = {
    "publish": "live",
    "private": "live",  # somebody released it to a few, and that is not ours to change
    "future": "scheduled",
    "trash": "trashed",
}
_ASKED = {"draft": "draft", "scheduled": "future", "live": "publish"}


class WordPressTarget(WebTarget):
    user: str
    password_env: str


class WordPress(Destination[WordPressTarget]):
    table = WordPressTarget
    notice = datetime.timedelta(minutes=3)  # within one, it publishes at once

    def __init__(self, target: WordPressTarget, templates: Templates) -> None:
        super().__init__(target, templates)
        self._rest = Rest(target.url, target.user, secret(target.password_env, "password_env"))
        self._terms = Terms(self._rest)

    @property
    def address(self) -> str:
        return self.target.url

    def check(self) -> str:
        # Most routes answer a wrong password as they would a visitor.
        user = self._rest.get("users/me", context="edit")
        if not all(map(user["capabilities"].get, ("edit_posts", "upload_files"))):
            raise SayonceError(
                f"{self.target.user} may not both write posts and upload files. "
                "Make the user an Author or an Editor."
            )
        return f"{self.address} knows {self.target.user} as {', '.join(user['roles'])}"

    def find(self, key: str, copy_id: str) -> Copy | None:
        # With the space, or the keys that begin with this one could fill the page.
        query = {"include": copy_id} if copy_id else {"search": f'"sayonce:{key} "'}
        copies = self._copies(status="any,trash", **query)
        return next((copy for copy in copies if copy_id or copy.key == key), None)

    def holder_of(self, slug: str) -> Copy | None:
        # In the edit context, an Author is not shown other people's posts.
        for post in self._rest.get("posts", slug=slug, status="any"):
            ours = next(self._copies(status="any", include=post["id"]), None)
            return ours or Copy(str(post["id"]), "", slug, post["link"], "live", None, {})
        return None

    def images_of(self, post: Post) -> list[Image]:
        """WordPress itself has no social image."""
        used = {str(image.attrs["src"]) for image in nodes_in(post.body, "image")}
        used |= {post.cover.file} if post.cover else set()
        return [image for image in post.images.values() if image.name in used]

    def find_image(
        self, post: Post, image: Image, copy: Copy | None, since: datetime.datetime
    ) -> Medium | None:
        found = self._rest.get("media", slug=PurePath(image.name).stem)
        return _medium(found[0]) if found else None

    def upload(self, post: Post, image: Image, copy: Copy | None) -> Medium:
        headers = {
            "Content-Type": image.media_type,
            "Content-Disposition": f'attachment; filename="{image.name}"',
        }
        query = {"slug": PurePath(image.name).stem, "alt_text": as_plain_field(image.alt)}
        return _medium(self._rest.post("media", query, content=image.content, headers=headers))

    def pack(self, post: Post, uploads: dict[str, Any], copy: Copy | None) -> Packed:
        blocks = Blocks(uploads)
        content = f"{blocks.blocks(post.body)}\n\n{wrap('html', marker_for(post.key))}"
        cover = uploads.get(post.cover.file, Medium(0, post.cover.file, "")) if post.cover else None
        body = {
            "title": blocks.text(post.title),
            "slug": post.slug,
            "excerpt": blocks.text(post.description),
            "content": content,
            "featured_media": cover.id if cover else 0,
        }
        fields = {
            "title": post.title,
            "slug": post.slug,
            "description": post.description,
            "text": readable(content),
            "cover": cover.address if cover else "",
            "cover's alt text": post.cover.alt if post.cover else "",
        }
        for taxonomy, names in _terms_of(post).items():
            spelt = {self._terms.spelling(taxonomy, name) for name in names}
            fields[taxonomy] = "\n".join(sorted(spelt))
        return Packed(fields, partial(self._save, post, body, cover, copy))

    def set_status(self, copy: Copy, status: Status, date: datetime.datetime | None) -> None:
        body = {"status": _ASKED[status]} if status != copy.status else {}
        if date:
            body["date_gmt"] = f"{date.astimezone(datetime.UTC):%Y-%m-%dT%H:%M:%S}"
        self._rest.post(f"posts/{copy.id}", json=body)

    def timezone(self) -> datetime.tzinfo:
        site = self._rest.get("/", _fields="timezone_string,gmt_offset")
        if name := site["timezone_string"]:
            return read_zone(name)
        return datetime.timezone(datetime.timedelta(hours=float(site["gmt_offset"] or 0)))

    def pages(self) -> Iterator[Page]:
        for post in self._rest.every("posts", _fields="link,title,slug"):
            yield Page(post["link"], unescape(post["title"]["rendered"]), post["slug"])

    def close(self) -> None:
        self._rest.close()

    def _save(
        self, post: Post, body: dict[str, Any], cover: Medium | None, copy: Copy | None
    ) -> str:
        for taxonomy, names in _terms_of(post).items():
            body[taxonomy] = [self._terms.id_of(taxonomy, name) for name in names]
        if post.cover and cover and cover.alt != post.cover.alt:
            self._rest.post(f"media/{cover.id}", json={"alt_text": as_plain_field(post.cover.alt)})
        if copy is None or copy.status == "trashed":
            body["status"] = "draft"
        return str(self._rest.post(f"posts/{copy.id}" if copy else "posts", json=body)["id"])

    def _copies(self, **query: Any) -> Iterator[Copy]:
        query |= {"_embed": "wp:featuredmedia,wp:term", "orderby": "id", "order": "asc"}
        for post in self._rest.get("posts", context="edit", **query):
            media = post.get("_embedded", {}).get("wp:featuredmedia", ())
            cover = next((_medium(medium) for medium in media if "source_url" in medium), None)
            slug = post["slug"].removesuffix("__trashed")  # as it will be once restored
            fields = {
                "title": unescape(post["title"]["raw"]),
                "slug": slug,
                "description": unescape(post["excerpt"]["raw"]),
                "text": readable(post["content"]["raw"]),
                "cover": cover.address if cover else "",
                "cover's alt text": cover.alt if cover else "",
            }
            for taxonomy in TAXONOMIES:
                fields[taxonomy] = "\n".join(sorted(self._terms.names_on(post, taxonomy)))
            yield Copy(
                id=str(post["id"]),
                key=marked_key(post["content"]["raw"]),
                slug=slug,
                address=post["link"],
                status=_STATUSES.get(post["status"], "draft"),
                date=datetime.datetime.fromisoformat(f"{post['date_gmt']}Z"),
                fields=fields,
            )


def _terms_of(post: Post) -> dict[str, tuple[str, ...]]:
    """With no categories, a post keeps the one that WordPress gives it."""
    return {"tags": post.tags} | ({"categories": post.categories} if post.categories else {})


def _medium(reply: dict[str, Any]) -> Medium:
    return Medium(reply["id"], reply["source_url"], unescape(reply["alt_text"]))
