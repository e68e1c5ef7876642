"""The index, tag pages, feed and sitemap of a site of its own."""

import datetime
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from html import unescape
from pathlib import Path
from typing import ClassVar, Self

from feedgen.feed import FeedGenerator
from pydantic import AwareDatetime, Field, ValidationError
from slugify import slugify

from sayonce.domain.article import Article
from sayonce.domain.revision import digest_of
from sayonce.domain.value import Value
from sayonce.imaging.web import for_the_web
from sayonce.rendering.page import date_in, direction_of
from sayonce.templating import Templates
from sayonce.text.files import write_whole

PAGE = "index.html"
_ENTRY = re.compile(r'<meta name="sayonce" content="([^"]*)">')
_OURS = re.compile(r"generator\W+(?:content\W+)?sayonce")
_IN_THE_FEED = 50
_SYMBOLS = [["+", " plus "], ["#", " sharp "], ["&", " and "]]


class Entry(Value):
    """What the lists show of a post."""

    key: str
    slug: str = Field(pattern=r"^[a-z0-9-]+$")
    title: str
    description: str
    language: str
    date: AwareDatetime
    day: datetime.date
    tags: tuple[str, ...]
    thumbnail: str

    @classmethod
    def of(
        cls, key: str, article: Article, date: datetime.datetime, images: Mapping[str, bytes]
    ) -> Self:
        cover = article.cover.file if article.cover else ""
        picture = for_the_web({cover: images[cover]}).get(cover) if cover else None
        return cls(
            key=key,
            date=date,
            day=article.date,
            tags=article.keywords,
            thumbnail=next(iter(picture.copies if picture else ()), cover),
            **article.model_dump(include={"slug", "title", "description", "language"}),
        )

    @classmethod
    def read(cls, page: str) -> Self | None:
        with suppress(ValidationError):
            if found := _ENTRY.search(page):
                return cls.model_validate_json(unescape(found[1]))
        return None

    @property
    def path(self) -> str:
        return f"posts/{self.slug}/"


@dataclass(frozen=True)
class Lists:
    FILES: ClassVar = (PAGE, "feed.xml", "sitemap.xml")

    folder: Path
    url: str
    title: str
    description: str
    language: str
    templates: Templates

    def write(self, live: Iterable[Entry]) -> None:
        entries = sorted(live, key=lambda entry: (entry.date, entry.slug), reverse=True)
        names: dict[str, str] = {}
        tagged: dict[str, list[Entry]] = {}
        for entry in entries:
            for path, name in {tag_path(name): name for name in entry.tags}.items():
                names.setdefault(path, name)
                tagged.setdefault(path, []).append(entry)
        tags = {names[path]: path for path in sorted(names)}
        paths = ["", *(entry.path for entry in entries), *tagged]
        files = {
            PAGE: self._page("", "", entries, tags),
            "feed.xml": self._feed(entries[:_IN_THE_FEED]),
            "sitemap.xml": self.templates.render("pages/site/sitemap.xml", site=self, paths=paths),
        } | {path + PAGE: self._page(path, names[path], tagged[path], {}) for path in tagged}
        for name, text in files.items():
            file = self.folder / name
            if not (file.exists() and file.read_bytes() == text.encode()):
                write_whole(file, text)
        for file in list(self.folder.glob(f"tags/*/{PAGE}")):
            if f"tags/{file.parent.name}/" not in tagged and is_ours(file):
                file.unlink()
                with suppress(OSError):  # somebody keeps a file there
                    file.parent.rmdir()

    def _page(self, path: str, tag: str, entries: Sequence[Entry], tags: Mapping[str, str]) -> str:
        return self.templates.render(
            "pages/site/list.html",
            site=self,
            path=path,
            tag=tag,
            entries=entries,
            tags=tags,
            date_in=date_in,
            direction_of=direction_of,
        )

    def _feed(self, entries: Sequence[Entry]) -> str:
        feed = FeedGenerator()
        feed.id(self.url)
        feed.title(self.title)
        feed.subtitle(self.description or None)
        feed.author(name=self.title)
        feed.language(self.language)
        feed.generator("sayonce", version=None, uri=None)
        feed.link([{"href": self.url}, {"href": f"{self.url}feed.xml", "rel": "self"}])
        feed.updated(entries[0].date if entries else "1970-01-01T00:00:00Z")
        for entry in entries:
            item = feed.add_entry(order="append")
            item.id(f"{self.url}#{entry.key}")  # so that a new slug is no new post
            item.title(entry.title)
            item.link(href=f"{self.url}{entry.path}")
            item.summary(entry.description or None)
            item.published(entry.date)
            item.updated(entry.date)
            item.category([{"term": name} for name in entry.tags])
        return re.sub("<generator [^>]*>", "<generator>", feed.atom_str(pretty=True).decode())


def tag_path(name: str) -> str:
    """C, C++ and C# are three."""
    slug = slugify(name, max_length=80, replacements=_SYMBOLS)
    return f"tags/{slug or digest_of(name.encode())[:8]}/"


def is_ours(file: Path) -> bool:
    return bool(_OURS.search(file.read_text("utf-8", errors="replace")))
