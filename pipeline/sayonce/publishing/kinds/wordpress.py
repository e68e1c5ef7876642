"""WordPress 6.1 or later, through its REST API and an application password."""

import base64
import datetime
import re
import unicodedata
from collections.abc import Iterator
from functools import partial
from html import escape, unescape
from itertools import count
from pathlib import PurePath
from typing import Any

from sayonce.domain.moment import read_zone
from sayonce.errors import SayonceError
from sayonce.publishing.api import Api, RefusalError, WebTarget, secret
from sayonce.publishing.destination import Copy, Destination, Packed, Page, Status
from sayonce.publishing.formats.blocks import Blocks, Medium, readable, wrap
from sayonce.publishing.formats.tree import nodes_in
from sayonce.publishing.post import Image, Post
from sayonce.templating import Templates

_STATUSES: dict[str, Status] = {
    "publish": "live",
    "private": "live",  # somebody released it to a few, and that is not ours to change
    "future": "scheduled",
    "trash": "trashed",
}
_ASKED = {"draft": "draft", "scheduled": "future", "live": "publish"}
_MARKER = re.compile(r"<!-- sayonce:(\S+) -->")
_PAGE = 100
_TAXONOMIES = {"tags": "post_tag", "categories": "category"}


class WordPressTarget(WebTarget):
    user: str
    password_env: str


class WordPress(Destination[WordPressTarget]):
    table = WordPressTarget
    notice = datetime.timedelta(minutes=3)  # within one, it publishes at once

    def __init__(self, target: WordPressTarget, templates: Templates) -> None:
        super().__init__(target, templates)
        login = f"{target.user}:{secret(target.password_env, 'password_env')}"
        basic = f"Basic {base64.b64encode(login.encode()).decode()}"
        self._api = Api(target.url, lambda: basic, _cause_of)
        self._terms: dict[tuple[str, str], dict[str, Any] | None] = {}

    @property
    def address(self) -> str:
        return self.target.url

    def check(self) -> str:
        # Most routes answer a wrong password as they would a visitor.
        user = self._get("users/me", context="edit")
        if not all(map(user["capabilities"].get, ("edit_posts", "upload_files"))):
            raise SayonceError(
                f"{self.target.user} may not both write posts and upload files. "
                "Make the user an Author or an Editor."
            )
        return f"{self.address} knows {self.target.user} as {', '.join(user['roles'])}"

    def find(self, key: str, copy_id: str) -> Copy | None:
        query = {"include": copy_id} if copy_id else {"search": f"sayonce:{key}"}
        copies = self._copies(status="any,trash", **query)
        return next((copy for copy in copies if copy_id or copy.key == key), None)

    def holder_of(self, slug: str) -> Copy | None:
        # In the edit context, an Author is not shown other people's posts.
        for post in self._get("posts", slug=slug, status="any"):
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
        found = self._get("media", slug=PurePath(image.name).stem)
        return _medium(found[0]) if found else None

    def upload(self, post: Post, image: Image, copy: Copy | None) -> Medium:
        headers = {
            "Content-Type": image.media_type,
            "Content-Disposition": f'attachment; filename="{image.name}"',
        }
        query = {"slug": PurePath(image.name).stem, "alt_text": _alt(image.alt)}
        return _medium(self._send("POST", "media", query, content=image.content, headers=headers))

    def pack(self, post: Post, uploads: dict[str, Any], copy: Copy | None) -> Packed:
        blocks = Blocks(uploads)
        content = f"{blocks.blocks(post.body)}\n\n{wrap('html', f'<!-- sayonce:{post.key} -->')}"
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
            spelt = (unescape(t["name"]) if (t := self._term(taxonomy, n)) else n for n in names)
            fields[taxonomy] = "\n".join(sorted(set(spelt)))
        return Packed(fields, partial(self._save, post, body, cover, copy))

    def set_status(self, copy: Copy, status: Status, date: datetime.datetime | None) -> None:
        body = {"status": _ASKED[status]} if status != copy.status else {}
        if date:
            body["date_gmt"] = f"{date.astimezone(datetime.UTC):%Y-%m-%dT%H:%M:%S}"
        self._send("POST", f"posts/{copy.id}", json=body)

    def timezone(self) -> datetime.tzinfo:
        query = {"rest_route": "/", "_fields": "timezone_string,gmt_offset"}
        site = self._api.json("GET", "/", params=query)
        if name := site["timezone_string"]:
            return read_zone(name)
        return datetime.timezone(datetime.timedelta(hours=float(site["gmt_offset"] or 0)))

    def pages(self) -> Iterator[Page]:
        for post in self._every("posts", _fields="link,title,slug"):
            yield Page(post["link"], unescape(post["title"]["rendered"]), post["slug"])

    def close(self) -> None:
        self._api.close()

    def _save(
        self, post: Post, body: dict[str, Any], cover: Medium | None, copy: Copy | None
    ) -> str:
        for taxonomy, names in _terms_of(post).items():
            body[taxonomy] = [self._term_id(taxonomy, name) for name in names]
        if post.cover and cover and cover.alt != post.cover.alt:
            self._send("POST", f"media/{cover.id}", json={"alt_text": _alt(post.cover.alt)})
        if copy is None or copy.status == "trashed":
            body["status"] = "draft"
        return str(self._send("POST", f"posts/{copy.id}" if copy else "posts", json=body)["id"])

    def _copies(self, **query: Any) -> Iterator[Copy]:
        query |= {"_embed": "wp:featuredmedia,wp:term", "orderby": "id", "order": "asc"}
        for post in self._get("posts", context="edit", **query):
            media = post.get("_embedded", {}).get("wp:featuredmedia", ())
            cover = next((_medium(medium) for medium in media if "source_url" in medium), None)
            fields = {
                "title": unescape(post["title"]["raw"]),
                "slug": post["slug"],
                "description": unescape(post["excerpt"]["raw"]),
                "text": readable(post["content"]["raw"]),
                "cover": cover.address if cover else "",
                "cover's alt text": cover.alt if cover else "",
            }
            for taxonomy in _TAXONOMIES:
                names = (unescape(term["name"]) for term in self._terms_on(post, taxonomy))
                fields[taxonomy] = "\n".join(sorted(names))
            marker = _MARKER.search(post["content"]["raw"])
            yield Copy(
                id=str(post["id"]),
                key=marker[1] if marker else "",
                slug=post["slug"],
                address=post["link"],
                status=_STATUSES.get(post["status"], "draft"),
                date=datetime.datetime.fromisoformat(f"{post['date_gmt']}Z"),
                fields=fields,
            )

    def _term(self, taxonomy: str, name: str) -> dict[str, Any] | None:
        """The site's own, which may be spelt in another case or with other accents."""
        if (taxonomy, name) not in self._terms:
            terms = self._every(taxonomy, search=escape(name, quote=False))
            alike = (term for term in terms if _folded(unescape(term["name"])) == _folded(name))
            self._terms[taxonomy, name] = next(alike, None)
        return self._terms[taxonomy, name]

    def _term_id(self, taxonomy: str, name: str) -> int:
        if term := self._term(taxonomy, name):
            return int(term["id"])
        try:
            return int(self._send("POST", taxonomy, json={"name": escape(name, quote=False)})["id"])
        except RefusalError as refusal:
            if refusal.reply.get("code") == "term_exists":
                return int(refusal.reply["data"]["term_id"])
            raise SayonceError(f"Cannot add {name!r} to the {taxonomy}. {refusal}") from None

    def _terms_on(self, post: dict[str, Any], taxonomy: str) -> list[dict[str, Any]]:
        """A post comes with only the first ten."""
        lists = post.get("_embedded", {}).get("wp:term", ())
        terms = [term for each in lists for term in each if isinstance(each, list)]
        terms = [term for term in terms if term["taxonomy"] == _TAXONOMIES[taxonomy]]
        if len(terms) < len(post[taxonomy]):
            return list(self._every(taxonomy, post=post["id"]))
        return terms

    def _every(self, route: str, **query: Any) -> Iterator[dict[str, Any]]:
        for offset in count(step=_PAGE):
            yield from (page := self._get(route, per_page=_PAGE, offset=offset, **query))
            if len(page) < _PAGE:
                return

    def _get(self, route: str, **query: Any) -> Any:
        return self._send("GET", route, query)

    def _send(
        self, method: str, route: str, query: dict[str, Any] | None = None, **request: Any
    ) -> Any:
        # Unlike /wp-json/, this works whatever the permalinks are.
        params = {"rest_route": f"/wp/v2/{route}"} | (query or {})
        return self._api.json(method, "/", params=params, **request)


def _terms_of(post: Post) -> dict[str, tuple[str, ...]]:
    """With no categories, a post keeps the one that WordPress gives it."""
    return {"tags": post.tags} | ({"categories": post.categories} if post.categories else {})


def _folded(name: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name.casefold()))


def _medium(reply: dict[str, Any]) -> Medium:
    return Medium(reply["id"], reply["source_url"], unescape(reply["alt_text"]))


def _alt(text: str) -> str:
    """WordPress drops whatever looks like a tag or like %20 from it."""
    return escape(text, quote=False).replace("%", "&#037;")


def _cause_of(status: int, reply: Any) -> str:
    refusal = reply if isinstance(reply, dict) else {}
    if status == 401 or "rest_forbidden_status" in str(refusal.get("data")):
        return (
            "the user or the password is wrong. It takes an application password, from the "
            "user's profile page, and a server that passes the Authorization header on."
        )
    return re.sub(r"<[^>]*>", "", unescape(str(refusal.get("message", reply))))[:300]
