"""What Hugo and Jekyll share: a Markdown file with front matter, in the user's own site."""

import datetime
import re
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field, field_validator

from sayonce.domain.moment import now, read_moment, read_zone
from sayonce.domain.publication import Fields
from sayonce.errors import SayonceError
from sayonce.publishing.destination import Copy, Packed, Page, Status
from sayonce.publishing.formats.markdown import Markdown
from sayonce.publishing.formats.tree import Figure
from sayonce.publishing.front_matter import lines_of, peek, read_front_matter, with_front_matter
from sayonce.publishing.kinds.configuration import Configuration, is_on, lowered
from sayonce.publishing.kinds.folder import (
    FolderDestination,
    FolderTarget,
    images_in,
    lacking,
    remove_unshown,
)
from sayonce.publishing.kinds.git import Git
from sayonce.publishing.post import Post
from sayonce.text.files import write_whole

_KEY = "publish_id"
CONTENT_SUFFIXES = (".md", ".markdown", ".html")


class GeneratorTarget(FolderTarget):
    section: str = ""
    """The folder of the posts, inside the site."""
    front_matter: dict[str, Any] = Field(default_factory=dict)
    """Fields for every post, such as an author."""
    cover_in_text: bool = False
    """For a theme that shows no cover."""
    commit: bool = False
    push: bool = False

    @field_validator("section")
    @classmethod
    def _stay_in_the_site(cls, section: str) -> str:
        if Path(section).anchor or ".." in Path(section).parts:
            raise ValueError("it must be a folder inside the site")
        return section


class Generator(FolderDestination[GeneratorTarget]):
    table = GeneratorTarget
    reminder = "It appears with the first build of the site after that time."
    default_section: ClassVar[str]
    configurations: ClassVar[tuple[tuple[str, ...], ...]]
    """Layers of files, each of which overrides those before it. Of each, the first one is read."""
    draft_field: ClassVar[tuple[str, bool]]
    """The field that hides a post, and the value at which it does."""
    showing: ClassVar[dict[Status, str]]
    """The settings that make it build a draft, or a scheduled post."""

    @abstractmethod
    def new_file(self, post: Post) -> Path: ...

    @abstractmethod
    def folder_for(self, file: Path, key: str) -> Path:
        """Of the images of the post in that file."""

    @abstractmethod
    def slug_from(self, file: Path) -> str:
        """For a post whose front matter has none."""

    @abstractmethod
    def reference_to(self, file: Path) -> str:
        """A tag that the generator replaces with the post's address."""

    @abstractmethod
    def translate(self, post: Post, images: Path) -> tuple[dict[str, Any], Markdown]:
        """The generator's own fields, and its kind of Markdown."""

    @abstractmethod
    def is_page(self, file: Path, fields: dict[str, Any]) -> bool:
        """Beyond doubt, since a reference to anything else fails the site's build."""

    @property
    def section(self) -> Path:
        return self.target.path / (self.target.section or self.default_section)

    @property
    def address(self) -> str:
        return str(self.section)

    @cached_property
    def configuration(self) -> Configuration:
        layers = ((self.target.path / name for name in layer) for layer in self.configurations)
        if files := [file for layer in layers for file in islice(filter(Path.is_file, layer), 1)]:
            return Configuration(files)
        raise SayonceError(
            f"{self.target.path} has no {self.configurations[0][0]}. "
            f"Set the target's path to the top of your {type(self).__name__} site."
        )

    def check(self) -> str:
        self.require_writable()
        if self.target.commit or self.target.push:
            Git(self.target.path).check(self.target.push)
        return f"{self.configuration.files[0]} found; posts go to {self.section}"

    def images_folder(self, post: Post, copy: Copy | None) -> Path:
        return self.folder_for(self._file_of(post, copy), post.key)

    def find(self, key: str, copy_id: str) -> Copy | None:
        if copy_id:
            return self._read(file) if (file := self.target.path / copy_id).is_file() else None
        return next((self._read(f) for f, text in self._posts() if peek(_KEY, text) == key), None)

    def holder_of(self, slug: str) -> Copy | None:
        for file, text in self._posts():
            if slug in (peek("slug", text), self.slug_from(file)):
                name = file.relative_to(self.target.path).as_posix()
                return Copy(name, peek(_KEY, text), slug, str(file), "live", None, {})
        return None

    def pack(self, post: Post, uploads: dict[str, Any], copy: Copy | None) -> Packed:
        file = self._file_of(post, copy)
        own, markdown = self.translate(post, self.folder_for(file, post.key))
        body = markdown.document()
        if post.cover and self.target.cover_in_text:
            body = f"{markdown.figure(Figure(post.cover.file, post.cover.alt, ''))}\n\n{body}"
        fields = {
            "title": post.title,
            "slug": post.slug,
            "description": post.description,
            "tags": list(post.tags),
            "categories": list(post.categories),
        } | own
        fields = {name: value for name, value in fields.items() if value}
        fields |= self.target.front_matter | {_KEY: post.key}
        name, hidden = self.draft_field
        date = (copy.date if copy else post.date) or now()
        fields |= {"date": date.isoformat(), name: hidden != bool(copy and copy.is_released)}
        text = with_front_matter(fields, body)
        expected = self._fields_of(text, file) | lacking(text, post.images)
        return Packed(expected, partial(self._save, file, text))

    def set_status(self, copy: Copy, status: Status, date: datetime.datetime | None) -> None:
        name, hidden = self.draft_field
        lines = {name: str(hidden == (status == "draft")).lower()}
        if date:
            lines["date"] = f"'{date.isoformat()}'"
        matter, end, body = copy.raw.partition("\n---")
        for field, value in lines.items():
            matter = re.sub(rf"\n{field}:.*", "", matter) + f"\n{field}: {value}"
        write_whole(self.target.path / copy.id, matter + end + body)

    def timezone(self) -> datetime.tzinfo | None:
        with suppress(ValueError):  # none, or one such as Hugo's "Local"
            return read_zone(str(self.configuration.get("timezone")))
        return None

    def require_hidden(self, status: Status) -> None:
        if status != "live" and is_on(self.configuration.get(name := self.showing[status])):
            raise SayonceError(
                f"{self.configuration.file_of(name)} sets {name}, so readers would see the post "
                "at once. Turn that off, or publish with --live."
            )

    def pages(self) -> Iterator[Page]:
        for file, text in self._posts():
            with suppress(SayonceError):  # front matter that is not ours to judge
                fields = lowered(read_front_matter(text, file)[0])
                title, slug = fields.get("title"), fields.get("slug") or self.slug_from(file)
                status, date = self._state_of(fields)
                is_live = status == "live" and (date or "date" not in fields)
                if isinstance(title, str) and is_live and self.is_page(file, fields):
                    yield Page(self.reference_to(file), title, str(slug))

    def finish(self, copy: Copy) -> None:
        file = self.target.path / copy.id
        folder = self.folder_for(file, copy.key)
        remove_unshown(images_in(folder, copy.key), copy.raw)
        git = Git(self.target.path)
        if self.target.commit or self.target.push:
            verb = "Publish" if copy.is_released else "Draft"
            git.commit([file, *images_in(folder, copy.key)], folder, f"{verb} {copy.slug}")
        if self.target.push:
            git.push()

    def _file_of(self, post: Post, copy: Copy | None) -> Path:
        """It never moves, since other posts may refer to it. Its front matter gives its address."""
        return self.target.path / copy.id if copy else self.new_file(post)

    def _save(self, file: Path, text: str) -> str:
        write_whole(file, text)
        return file.relative_to(self.target.path).as_posix()

    def _posts(self) -> Iterator[tuple[Path, str]]:
        _ = self.configuration  # or a slip in the path would fill a new folder
        for file in sorted(self.section.rglob("*")):
            if file.suffix in CONTENT_SUFFIXES and file.is_file():
                yield file, file.read_text("utf-8-sig", errors="replace")

    def _read(self, file: Path) -> Copy:
        text = file.read_text("utf-8-sig", errors="replace")
        fields, key = read_front_matter(text, file)[0], peek(_KEY, text)
        status, date = self._state_of(fields)
        intact = (image.name for image in images_in(self.folder_for(file, key), key))
        return Copy(
            id=file.relative_to(self.target.path).as_posix(),
            key=key,
            slug=str(fields.get("slug", "")),
            address=str(file),
            status=status,
            date=date,
            fields=self._fields_of(text, file) | lacking(text, intact),
            raw=text,
        )

    def _state_of(self, fields: dict[str, Any]) -> tuple[Status, datetime.datetime | None]:
        date = None
        with suppress(ValueError):
            date = read_moment(str(fields.get("date")))
            date = date.replace(tzinfo=date.tzinfo or self.timezone() or datetime.UTC)
        name, hidden = self.draft_field
        if name in fields and is_on(fields[name]) == hidden:
            return "draft", date
        return "scheduled" if date and date > now() else "live", date

    def _fields_of(self, text: str, file: Path) -> Fields:
        state = ("date:", f"{self.draft_field[0]}:")
        matter = "\n".join(line for line in lines_of(text) if not line.startswith(state))
        return {"front matter": matter, "text": read_front_matter(text, file)[1].strip()}
