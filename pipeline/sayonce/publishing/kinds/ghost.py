"""Ghost, through its Admin API and the key of a custom integration."""

import datetime
import re
import textwrap
import time
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any
from urllib.parse import urljoin

import jwt
from jwt.utils import base64url_encode

from sayonce.domain.moment import now, read_zone
from sayonce.errors import SayonceError
from sayonce.publishing.api import Api, WebTarget, secret
from sayonce.publishing.destination import Copy, Destination, Packed, Page, Status
from sayonce.publishing.formats.lexical import Lexical, readable
from sayonce.publishing.post import Image, Post, distinct, marked_key, marker_for
from sayonce.templating import Templates

_STATUSES: dict[str, Status] = {"published": "live", "sent": "live", "scheduled": "scheduled"}
_ASKED = {"draft": "draft", "scheduled": "scheduled", "live": "published"}
_KEY = re.compile(r"(?P<id>[0-9a-f]+):(?P<secret>(?:[0-9a-f]{2})+)")
_PLAIN_FIELDS = {
    "title": "title",
    "slug": "slug",
    "custom_excerpt": "excerpt",
    "meta_description": "description",
    "feature_image": "cover",
    "feature_image_alt": "cover's alt text",
    "og_image": "social image",
    "twitter_image": "image for X",
}
_DAY = datetime.timedelta(days=1)


class GhostTarget(WebTarget):
    key_env: str


class Ghost(Destination[GhostTarget]):
    table = GhostTarget
    notice = datetime.timedelta(minutes=3)

    def __init__(self, target: GhostTarget, templates: Templates) -> None:
        super().__init__(target, templates)
        if not (key := _KEY.fullmatch(secret(target.key_env, "key_env"))):
            raise SayonceError(
                f"{target.key_env} is not of the form id:secret. It takes the Admin API key of a "
                "custom integration, from Ghost's settings."
            )
        self._api = Api(self.address, partial(_token, key["id"], key["secret"]), _cause_of)

    @property
    def address(self) -> str:
        return self.target.url.removesuffix("/ghost")

    def check(self) -> str:
        self._send("GET", "posts", params={"limit": 1, "fields": "id"})  # /site/ takes any key
        return f"{self.address} takes the key, and runs Ghost {self._site['version']}"

    def find(self, key: str, copy_id: str) -> Copy | None:
        marked = f"codeinjection_foot:~'sayonce:{key} '"  # the space ends the key
        copies = self._copies(f"id:'{copy_id}'" if copy_id else marked)
        return next((copy for copy in copies if copy_id or copy.key == key), None)

    def holder_of(self, slug: str) -> Copy | None:
        """Posts and pages share their slugs."""
        named = f"slug:'{slug}'"
        return next(self._copies(named), None) or next(self._copies(named, "pages"), None)

    def find_image(
        self, post: Post, image: Image, copy: Copy | None, since: datetime.datetime
    ) -> str | None:
        """Ghost cannot list its images. It files each under the month of its own clock."""
        name = re.escape(image.name).replace(r"\.", r"(?:-\w+)?\.")
        shown = " ".join(copy.fields.values()) if copy else ""
        if in_use := re.search(rf"https?://[^\s\"]+/{name}", shown):
            return in_use[0]
        days = (since + _DAY * passed for passed in range(-1, (now() - since).days + 3))
        for month in dict.fromkeys(f"{day:%Y/%m}" for day in days):
            path = f"/content/images/{month}/{image.name}"
            if self._api.send("HEAD", self.address + path).is_success:
                return f"{self._site['url'].rstrip('/')}{path}"
        return None

    def upload(self, post: Post, image: Image, copy: Copy | None) -> str:
        file = {"file": (image.name, image.content, image.media_type)}
        return str(self._send("POST", "images/upload", files=file)["images"][0]["url"])

    def pack(self, post: Post, uploads: dict[str, Any], copy: Copy | None) -> Packed:
        cover, card = (p and uploads.get(p.file, p.file) for p in (post.cover, post.card))
        # Ghost has no categories. Its themes show a post's first tag as one.
        tags = distinct(*post.categories, *post.tags)
        body: dict[str, Any] = {
            "title": post.title,
            "slug": post.slug,
            "custom_excerpt": _within(post.description, 300),
            "meta_description": _within(post.description, 500),
            "feature_image": cover,
            "feature_image_alt": _within(post.cover.alt, 191) if post.cover else None,
            "og_image": card,
            "twitter_image": card,
            "tags": [{"name": name} for name in tags],
            "lexical": Lexical(post, uploads).document(),
        }
        return Packed(self._fields_of(body), partial(self._save, post.key, body, copy))

    def set_status(self, copy: Copy, status: Status, date: datetime.datetime | None) -> None:
        body = {"status": _ASKED[status]} if status != copy.status else {}
        if date:
            body["published_at"] = f"{date.astimezone(datetime.UTC):%Y-%m-%dT%H:%M:%S.000Z}"
        self._update(copy, body)

    def timezone(self) -> datetime.tzinfo:
        settings = self._send("GET", "settings")["settings"]
        return read_zone(next(each["value"] for each in settings if each["key"] == "timezone"))

    def pages(self) -> Iterator[Page]:
        query = {"filter": "status:published", "fields": "url,title,slug", "limit": 100, "page": 1}
        while query["page"]:
            reply = self._send("GET", "posts", params=query)
            yield from (Page(post["url"], post["title"], post["slug"]) for post in reply["posts"])
            query["page"] = reply["meta"]["pagination"]["next"]

    def close(self) -> None:
        self._api.close()

    @cached_property
    def _site(self) -> Any:
        """Its public address may differ from that of its API."""
        return self._send("GET", "site")["site"]

    def _save(self, key: str, body: dict[str, Any], copy: Copy | None) -> str:
        if copy:
            self._update(copy, body)
            return copy.id
        new = body | {"status": "draft", "codeinjection_foot": marker_for(key)}
        return str(self._send("POST", "posts", json={"posts": [new]})["posts"][0]["id"])

    def _update(self, copy: Copy, body: dict[str, Any]) -> None:
        """Ghost refuses it if the text was saved since it was read."""
        post = body | {"updated_at": copy.raw["updated_at"]}
        self._send("PUT", f"posts/{copy.id}", json={"posts": [post]})

    def _copies(self, condition: str, kind: str = "posts") -> Iterator[Copy]:
        query = {"filter": condition, "formats": "lexical", "order": "created_at asc"}
        for post in self._send("GET", kind, params=query)[kind]:
            date = post["published_at"]
            yield Copy(
                id=post["id"],
                key=marked_key(post["codeinjection_foot"] or ""),
                slug=post["slug"],
                address=post["url"],
                status=_STATUSES.get(post["status"], "draft"),
                date=date and datetime.datetime.fromisoformat(date),
                fields=self._fields_of(post),
                raw=post,
            )

    def _fields_of(self, post: dict[str, Any]) -> dict[str, str]:
        # Ghost gives a link such as /about back with its own address in front.
        origin = re.escape(urljoin(self._site["url"], "/").rstrip("/"))
        text = re.sub(
            rf'(<link |href="){origin}(?:/|(?=[>"#?]))', r"\1/", readable(post["lexical"])
        )
        tags = "\n".join(tag["name"].casefold() for tag in post["tags"])
        plain = {label: post[name] or "" for name, label in _PLAIN_FIELDS.items()}
        return plain | {"tags": tags, "text": text}

    def _send(self, method: str, route: str, **request: Any) -> Any:
        version = {"Accept-Version": "v5.0"}
        return self._api.json(method, f"/ghost/api/admin/{route}/", headers=version, **request)


def _within(text: str, limit: int) -> str | None:
    """Ghost refuses the whole post if one of these is too long."""
    if len(text) <= limit:
        return text or None
    return textwrap.wrap(text, limit - 1)[0] + "…"


def _token(key_id: str, hex_secret: str) -> str:
    issued = int(time.time())
    claims = {"iat": issued, "exp": issued + 300, "aud": "/admin/"}
    key = jwt.PyJWK({"kty": "oct", "k": base64url_encode(bytes.fromhex(hex_secret)).decode()})
    return f"Ghost {jwt.encode(claims, key, 'HS256', {'kid': key_id})}"


def _cause_of(status: int, reply: Any) -> str:
    error = (reply.get("errors") or [{}])[0] if isinstance(reply, dict) else {}
    cause = " ".join(str(error[part]) for part in ("message", "context") if error.get(part))[:300]
    return f"{cause}. Check the key, and this machine's clock." if status == 401 else cause
