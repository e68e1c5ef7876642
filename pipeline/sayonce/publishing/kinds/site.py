"""A static blog of its own. Each page says what the lists need to know of it."""

import datetime
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import field_validator

from sayonce.domain.article import Article
from sayonce.domain.language import language_tag
from sayonce.domain.moment import now, read_zone
from sayonce.domain.revision import digest_of
from sayonce.errors import SayonceError
from sayonce.imaging.web import COPIES, for_the_web
from sayonce.publishing.api import read_url
from sayonce.publishing.destination import Copy, Packed, Page, Status
from sayonce.publishing.formats.markdown import Markdown
from sayonce.publishing.kinds.folder import (
    FolderDestination,
    FolderTarget,
    images_in,
    lacking,
    remove_unshown,
)
from sayonce.publishing.kinds.site_lists import PAGE, Entry, Lists, is_ours, tag_path
from sayonce.publishing.post import Image, Post, distinct
from sayonce.rendering.page import render_page
from sayonce.text.files import write_whole

_LIVE, _HIDDEN = "posts", "drafts"
_STATUS_LINE = re.compile(r'<meta name="robots" content="noindex" data-status="(\w+)">\n')


class SiteTarget(FolderTarget):
    url: str
    """Where the folder will be served. A feed and a sitemap need whole addresses."""
    title: str = ""
    description: str = ""
    language: str = "en"

    @field_validator("url")
    @classmethod
    def _require_address(cls, url: str) -> str:
        return f"{str(read_url(url)).rstrip('/')}/"

    @field_validator("language")
    @classmethod
    def _normalise_language(cls, language: str) -> str:
        return language_tag(language)


class Site(FolderDestination[SiteTarget]):
    table = SiteTarget
    reminder = "It appears when anything is next published to this site after that time."

    @property
    def _lists(self) -> Lists:
        path, url, title = self.target.path, self.target.url, self.target.title
        about = self.target.description, self.target.language
        return Lists(path, url, title or read_url(url).host, *about, self.templates)

    def check(self) -> str:
        self.require_writable()
        self._require_own_folder()
        return f"{self.target.path}, to be served at {self.target.url}"

    def images_folder(self, post: Post, copy: Copy | None) -> Path:
        if copy:
            return self.target.path / copy.id
        # Whoever has its address can read a draft, so that is not to be guessed.
        return self.target.path / _HIDDEN / digest_of(post.key.encode())[:24]

    def find(self, key: str, copy_id: str) -> Copy | None:
        self._require_own_folder()
        found = next((folder for folder, entry in self._entries() if entry.key == key), None)
        page = _text_of(self.target.path / copy_id) if copy_id and not found else ""
        if page and not Entry.read(page):  # somebody has taken its entry out
            found = self.target.path / copy_id
        return self._read(found, key) if found else None

    def holder_of(self, slug: str) -> Copy | None:
        for folder, entry in self._entries():
            if entry.slug == slug:
                return self._read(folder, entry.key)
        taken = self.target.path / _LIVE / slug
        return self._read(taken, "") if taken.exists() else None

    def upload(self, post: Post, image: Image, copy: Copy | None) -> Path:
        for picture in for_the_web({image.name: image.content}).values():
            for path in picture.copies:
                write_whole(self.images_folder(post, copy) / path, picture.copy(path))
        return super().upload(post, image, copy)

    def pack(self, post: Post, uploads: dict[str, Any], copy: Copy | None) -> Packed:
        date = post.date or (copy.date if copy else None) or now()
        zone = read_zone(self.target.timezone) if self.target.timezone else date.tzinfo
        tags = distinct(*post.categories, *post.tags)
        images = {name: image.content for name, image in post.images.items()}
        article = Article(
            title=post.title,
            description=post.description,
            slug=post.slug,
            date=date.astimezone(zone).date(),
            language=post.language,
            keywords=tags,
            cover=post.cover,
            card=post.card,
            body=Markdown(post.body).document(),
        )
        entry = Entry.of(post.key, article, date, images)
        page = render_page(
            article,
            self.templates,
            images,
            f"{self.target.url}{entry.path}",
            "pages/site/post.html",
            site=self._lists,
            entry=entry,
            tags={name: tag_path(name) for name in tags},
        )
        fields = {"page": page} | lacking(page, post.images)
        return Packed(fields, partial(self._save, post, page, copy))

    def set_status(self, copy: Copy, status: Status, date: datetime.datetime | None) -> None:
        """The date is in the page already."""
        folder = self.target.path / copy.id
        if status == "live":
            self._move_in(folder, copy.slug)
        else:
            write_whole(folder / PAGE, _hidden(copy.fields["page"], status))

    def pages(self) -> Iterator[Page]:
        for _, entry in self._entries(_LIVE):
            yield Page(f"{self.target.url}{entry.path}", entry.title, entry.slug)

    def finish(self, copy: Copy) -> None:
        folder = self.target.path / copy.id
        shown = [*images_in(folder, copy.key), *folder.glob(COPIES)]
        remove_unshown(shown, copy.fields["page"])
        for folder, entry in list(self._entries(_HIDDEN)):
            if entry.date <= now() and _hidden_as(_text_of(folder)) == "scheduled":
                self._move_in(folder, entry.slug)
        live = []
        for file in (self.target.path / _LIVE).glob(f"*/{PAGE}"):
            page, was_hidden = _STATUS_LINE.subn("", _text_of(file.parent), 1)
            if was_hidden:
                write_whole(file, page)
            live.append(Entry.read(page))
        self._lists.write(filter(None, live))

    def _save(self, post: Post, page: str, copy: Copy | None) -> str:
        folder = self.images_folder(post, copy)
        if copy and copy.status == "live":
            folder = self._move_in(folder, post.slug)
        else:
            page = _hidden(page, copy.status if copy else "draft")
        write_whole(folder / PAGE, page)
        return folder.relative_to(self.target.path).as_posix()

    def _move_in(self, folder: Path, slug: str) -> Path:
        """One rename, so that a post is never in two places or none."""
        (self.target.path / _LIVE).mkdir(exist_ok=True)
        return folder.rename(self.target.path / _LIVE / slug)

    def _entries(self, *parents: str) -> Iterator[tuple[Path, Entry]]:
        for parent in parents or (_LIVE, _HIDDEN):
            for page in sorted((self.target.path / parent).glob(f"*/{PAGE}")):
                if entry := Entry.read(_text_of(page.parent)):
                    yield page.parent, entry

    def _read(self, folder: Path, key: str) -> Copy:
        text, is_live = _text_of(folder), folder.parent.name == _LIVE
        entry = Entry.read(text)
        name = folder.relative_to(self.target.path).as_posix()
        intact = (image.name for image in images_in(folder, key))
        return Copy(
            id=name,
            key=key,
            slug=entry.slug if entry else folder.name,
            address=f"{self.target.url}{name}/" if is_live else str(folder / PAGE),
            status="live" if is_live else _hidden_as(text),
            date=entry.date if entry else None,
            fields={"page": _STATUS_LINE.sub("", text, 1)} | lacking(text, intact),
        )

    def _require_own_folder(self) -> None:
        for name in Lists.FILES:
            if (file := self.target.path / name).exists() and not is_ours(file):
                raise SayonceError(
                    f"{file} was not made by sayonce. Give the target a folder of its own."
                )


def _text_of(folder: Path) -> str:
    page = folder / PAGE
    return page.read_text("utf-8-sig", errors="replace") if page.is_file() else ""


def _hidden_as(page: str) -> Status:
    line = _STATUS_LINE.search(page)
    return "scheduled" if line and line[1] == "scheduled" else "draft"


def _hidden(page: str, status: Status) -> str:
    line = f'<meta name="robots" content="noindex" data-status="{status}">\n'
    return page.replace("</head>", f"{line}</head>", 1)
