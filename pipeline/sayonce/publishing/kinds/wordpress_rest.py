"""WordPress's REST API: its routes, its paging, and its tags and categories."""

import base64
import re
import unicodedata
from collections.abc import Iterator
from html import escape, unescape
from itertools import count
from typing import Any

from sayonce.errors import SayonceError
from sayonce.publishing.api import Api, RefusalError

TAXONOMIES = {"tags": "post_tag", "categories": "category"}
_PAGE = 100


class Rest(Api):
    def __init__(self, site: str, user: str, password: str) -> None:
        basic = f"Basic {base64.b64encode(f'{user}:{password}'.encode()).decode()}"
        super().__init__(site, lambda: basic, _cause_of)

    def get(self, route: str, **query: Any) -> Any:
        return self.json("GET", "/", params=_routed(route) | query)

    def post(self, route: str, query: dict[str, str] | None = None, **request: Any) -> Any:
        return self.json("POST", "/", params=_routed(route) | (query or {}), **request)

    def every(self, route: str, **query: Any) -> Iterator[dict[str, Any]]:
        for offset in count(step=_PAGE):
            yield from (page := self.get(route, per_page=_PAGE, offset=offset, **query))
            if len(page) < _PAGE:
                return


class Terms:
    """The site's own spelling of a name wins, where it differs only in case or accents."""

    def __init__(self, rest: Rest) -> None:
        self._rest = rest
        self._known: dict[tuple[str, str], dict[str, Any] | None] = {}

    def spelling(self, taxonomy: str, name: str) -> str:
        return unescape(term["name"]) if (term := self._find(taxonomy, name)) else name

    def id_of(self, taxonomy: str, name: str) -> int:
        """Adds it if need be."""
        if term := self._find(taxonomy, name):
            return int(term["id"])
        try:
            return int(self._rest.post(taxonomy, json={"name": as_plain_field(name)})["id"])
        except RefusalError as refusal:
            if refusal.reply.get("code") == "term_exists":
                return int(refusal.reply["data"]["term_id"])
            raise SayonceError(f"Cannot add {name!r} to the {taxonomy}. {refusal}") from None

    def names_on(self, post: dict[str, Any], taxonomy: str) -> list[str]:
        lists = post.get("_embedded", {}).get("wp:term", ())
        terms = [term for each in lists if isinstance(each, list) for term in each]
        terms = [term for term in terms if term["taxonomy"] == TAXONOMIES[taxonomy]]
        if len(terms) < len(post[taxonomy]):  # a post comes with only the first ten
            terms = list(self._rest.every(taxonomy, post=post["id"]))
        return [unescape(term["name"]) for term in terms]

    def _find(self, taxonomy: str, name: str) -> dict[str, Any] | None:
        if (taxonomy, name) not in self._known:
            terms = self._rest.every(taxonomy, search=as_plain_field(name))
            alike = (term for term in terms if _folded(unescape(term["name"])) == _folded(name))
            self._known[taxonomy, name] = next(alike, None)
        return self._known[taxonomy, name]


def as_plain_field(text: str) -> str:
    """WordPress drops whatever looks like a tag or like %20 from a name or an alt text."""
    return re.sub(r"%(?=[0-9a-fA-F]{2})", "&#037;", escape(text, quote=False))


def _routed(route: str) -> dict[str, Any]:
    """Unlike /wp-json/, this works whatever the permalinks are."""
    return {"rest_route": route if route == "/" else f"/wp/v2/{route}"}


def _folded(name: str) -> str:
    return re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFD", name.casefold()))


def _cause_of(status: int, reply: Any) -> str:
    refusal = reply if isinstance(reply, dict) else {}
    if status == 401 or "rest_forbidden_status" in str(refusal.get("data")):
        return (
            "the user or the password is wrong. It takes an application password, from the "
            "user's profile page, and a server that passes the Authorization header on."
        )
    return unescape(re.sub(r"<[^>]*>", "", str(refusal.get("message", reply))))[:300]
