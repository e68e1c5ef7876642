"""Makes a post of any Markdown file with front matter. It takes only the images that it shows."""

import logging
import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from slugify import slugify

from sayonce.domain.article import Picture
from sayonce.domain.language import language_tag
from sayonce.domain.moment import read_moment
from sayonce.errors import SayonceError
from sayonce.imaging.reading import opened
from sayonce.imaging.web import for_the_web
from sayonce.publishing.post import Image, Post, image_name
from sayonce.rendering.html import anchor_headings, plain_text
from sayonce.text.files import split_front_matter
from sayonce.text.markdown import dialect

log = logging.getLogger(__name__)

ImageReader = Callable[[str], bytes | None]
"""From a path inside the post's folder to the file's content, if there is such a file."""

_NAMES = {
    "description": ("description", "summary", "excerpt"),
    "language": ("language", "lang"),
    "tags": ("tags", "tag", "keywords"),
    "categories": ("categories", "category"),
    "cover": ("cover", "cover_image", "featured_image", "feature_image", "image"),
    "file": ("file", "image", "path", "src"),
}
_FORMATS = {
    "AVIF": "avif",
    "GIF": "gif",
    "JPEG": "jpeg",
    "MPO": "jpeg",
    "PNG": "png",
    "WEBP": "webp",
}
_SVG = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<[?!][^>]*>\s*)*<svg[\s>]")
_REMOTE = re.compile(r"(?:https?:)?//", re.IGNORECASE)
_SLUG_CHARACTERS = 150
_KEY = re.compile(r"[A-Za-z0-9]+(?:[_-][A-Za-z0-9]+)*")


@dataclass
class PostFile:
    """`file` is for messages alone: the text may come from the database."""

    text: str
    file: Path

    def __post_init__(self) -> None:
        text = re.sub(r"\r\n?", "\n", self.text)
        if text.lstrip().startswith("+++"):
            raise SayonceError(f"{self.file} has TOML front matter. Write it as YAML, between ---.")
        self.fields, self.body = split_front_matter(text, self.file)
        self._tokens = dialect().disable("front_matter").parse(self.body)
        self.title = self._take_title()

    def line(self, name: str, fields: Any = None) -> str:
        value = _field(self.fields if fields is None else fields, name) or ""
        if not isinstance(value, str):
            raise self._fault(f"{name} must be text; put quotes around it")
        return " ".join(value.split())

    @property
    def slug(self) -> str:
        typed = re.sub("['’]", "", self.line("slug") or self.title)
        return slugify(typed, max_length=_SLUG_CHARACTERS, word_boundary=True) or "post"

    @property
    def key(self) -> str:
        if (key := self.line("publish_id")) and not (_KEY.fullmatch(key) and len(key) <= 64):
            raise self._fault("publish_id takes up to 64 letters, digits and single hyphens")
        return key

    def post(self, key: str, read: ImageReader) -> Post:
        """Call it once: it renames the images in the parsed text."""
        if not self._tokens:
            raise SayonceError(f"{self.file} has no text below its title. Write some.")
        if self.line("slug") not in ("", self.slug):
            log.warning("The slug %r is published as %r.", self.line("slug"), self.slug)
        self._warn_of_html()
        gallery = _Gallery(key, self.file, read)
        cover, card = (self._picture(name, gallery) for name in ("cover", "card"))
        list(anchor_headings(self._tokens))
        for image in (child for token in self._tokens for child in token.children or ()):
            if image.type == "image" and not _REMOTE.match(source := str(image.attrs["src"])):
                image.attrs["src"] = gallery.add(unquote(source), plain_text(image)).name
        return Post(
            key=key,
            title=self.title,
            slug=self.slug,
            description=self.line("description"),
            language=self._parsed("language", language_tag) or "en",
            tags=self._list("tags"),
            categories=self._list("categories"),
            cover=cover,
            card=card,
            body=SyntaxTreeNode(self._tokens),
            images=gallery.images,
            date=self._parsed("date", read_moment),
        )

    def _take_title(self) -> str:
        """A heading at the top that only gives the title would show twice."""
        title = self.line("title")
        if self._tokens and self._tokens[0].tag == "h1":
            heading = " ".join(plain_text(self._tokens[1]).split())
            if title.casefold() in ("", heading.casefold()):
                title, self._tokens = title or heading, self._tokens[3:]
        if not title:
            raise self._fault("it has no title; add `title: ...` between two lines of ---")
        return title

    def _parsed(self, name: str, parse: Callable[[str], Any]) -> Any:
        try:
            return parse(typed) if (typed := self.line(name)) else None
        except ValueError as error:
            raise self._fault(f"{name}: {error}") from error

    def _list(self, name: str) -> tuple[str, ...]:
        typed = _field(self.fields, name) or []
        items = re.split("[,;]", typed) if isinstance(typed, str) else typed
        if not (isinstance(items, list) and all(isinstance(item, str) for item in items)):
            raise self._fault(f"{name} must be a list of names; put quotes around each")
        return distinct(*(" ".join(item.split()) for item in items))

    def _picture(self, name: str, gallery: "_Gallery") -> Picture | None:
        if not (typed := _field(self.fields, name)):
            return None
        details = typed if isinstance(typed, dict) else {"file": typed}
        alt = self.line("alt", details)
        image = gallery.add(self.line("file", details), alt, stem=name)
        return Picture(file=image.name, alt=alt, width=image.width, height=image.height)

    def _warn_of_html(self) -> None:
        tokens: list[Token] = dialect(html=True).disable("front_matter").parse(self.body)
        for token in (each for block in tokens for each in (block, *(block.children or ()))):
            if token.type.startswith("html"):
                markup = token.content.strip()[:40]
                log.warning("%s holds HTML (%s), which is published as text.", self.file, markup)
                return

    def _fault(self, cause: str) -> SayonceError:
        return SayonceError(f"Correct the front matter of {self.file}: {cause}.")


@dataclass
class _Gallery:
    key: str
    file: Path
    read: ImageReader
    _by_content: dict[bytes, Image] = field(default_factory=dict)

    @property
    def images(self) -> dict[str, Image]:
        return {image.name: image for image in self._by_content.values()}

    def add(self, source: str, alt: str, stem: str = "") -> Image:
        path = PurePosixPath(posixpath.normpath(source.replace("\\", "/")))
        if path.is_absolute() or ".." in path.parts or re.match(r"\w+:", source):
            raise self._fault(source, "is outside its folder. Copy the image in, and name the copy")
        if (content := self.read(str(path))) is None:
            raise self._fault(source, "is not in its folder. Put it there, or correct the path")
        if content not in self._by_content:
            kind, size = self._measure(source, content)
            stem = stem or slugify(path.stem, max_length=40) or "image"
            name = image_name(self.key, stem, f".{kind.removesuffix('+xml')}", content)
            self._by_content[content] = Image(name, content, f"image/{kind}", alt, *size)
        return self._by_content[content]

    def _measure(self, source: str, content: bytes) -> tuple[str, tuple[int, int]]:
        if _SVG.match(content):
            return "svg+xml", (0, 0)
        if picture := for_the_web({source: content}).get(source):
            with opened(content) as image:
                if image.format in _FORMATS:
                    return _FORMATS[image.format], (picture.width, picture.height)
        raise self._fault(source, "is no whole AVIF, GIF, JPEG, PNG, SVG or WebP image")

    def _fault(self, source: str, cause: str) -> SayonceError:
        return SayonceError(f"{self.file} shows {source[:80]!r}, which {cause}.")


def distinct(*names: str) -> tuple[str, ...]:
    """Destinations take names that differ only in case for one."""
    first: dict[str, str] = {}
    for name in filter(None, names):
        first.setdefault(name.casefold(), name)
    return tuple(first.values())


def _field(fields: dict[str, Any], name: str) -> Any:
    """By any of the names that blog engines give it, in any letter case."""
    typed = {re.sub("[ -]", "_", label.casefold()): value for label, value in fields.items()}
    values = (typed.get(label) for label in _NAMES.get(name, (name,)))
    return next((value for value in values if value not in (None, "", "~", "null")), None)
