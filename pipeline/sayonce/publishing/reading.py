"""Makes a post of any Markdown file with front matter."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from slugify import slugify

from sayonce.domain.article import Picture
from sayonce.domain.language import language_tag
from sayonce.domain.moment import read_moment
from sayonce.errors import SayonceError
from sayonce.publishing.comments import parse_without_comments
from sayonce.publishing.front_matter import read_front_matter
from sayonce.publishing.gallery import Gallery, ImageReader
from sayonce.publishing.post import Post, distinct
from sayonce.rendering.html import anchor_headings, plain_text
from sayonce.text.markdown import dialect

log = logging.getLogger(__name__)

_NAMES = {
    "description": ("description", "summary", "excerpt"),
    "language": ("language", "lang"),
    "tags": ("tags", "tag", "keywords"),
    "categories": ("categories", "category"),
    "cover": ("cover", "cover_image", "featured_image", "feature_image", "image"),
    "cover_alt": ("cover_alt", "image_alt", "featured_image_alt", "feature_image_alt"),
    "file": ("file", "image", "path", "src"),
}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f]")  # word processors leave them, and feeds forbid them
_JEKYLL_NAME = re.compile(r"(?P<date>\d{4}-\d\d-\d\d)-(?P<slug>.+)")
_REMOTE = re.compile(r"(?:https?:)?//", re.IGNORECASE)
_SLUG_CHARACTERS = 150
_KEY = re.compile(r"[A-Za-z0-9]+(?:[_-][A-Za-z0-9]+)*")


@dataclass
class PostFile:
    """`file` is for messages alone: the text may come from the database."""

    text: str
    file: Path

    def __post_init__(self) -> None:
        text = _CONTROL.sub(" ", re.sub(r"\r\n?", "\n", self.text))
        self.fields, self.body = read_front_matter(text, self.file)
        if named := _JEKYLL_NAME.fullmatch(self.file.stem):
            self.fields = named.groupdict() | self.fields
        self._is_jekylls = bool(named)
        self._tokens = parse_without_comments(self.body)
        self.title = self._take_title()

    def line(self, name: str, fields: Any = None) -> str:
        value = _field(self.fields if fields is None else fields, name) or ""
        if not isinstance(value, str):
            raise self._fault(f"{name} must be text; put quotes around it")
        return _one_line(value)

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
        gallery = Gallery(key, self.file, read)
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
            slug_is_from_title=not self.line("slug"),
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
        between = " " if self._is_jekylls and "," not in typed else "[,;]"
        items = re.split(between, typed) if isinstance(typed, str) else typed
        if not (isinstance(items, list) and all(isinstance(item, str) for item in items)):
            raise self._fault(f"{name} must be a list of names; put quotes around each")
        return distinct(*map(_one_line, items))

    def _picture(self, name: str, gallery: Gallery) -> Picture | None:
        if not (typed := _field(self.fields, name)):
            return None
        details = typed if isinstance(typed, dict) else {"file": typed}
        if not (file := self.line("file", details)):
            return None
        alt = self.line("alt", details) or self.line(f"{name}_alt")
        image = gallery.add(file, alt, stem=name)
        return Picture(file=image.name, alt=alt, width=image.width, height=image.height)

    def _warn_of_html(self) -> None:
        tokens: list[Token] = dialect(html=True).disable("front_matter").parse(self.body)
        for token in (each for block in tokens for each in (block, *(block.children or ()))):
            if token.type.startswith("html") and not token.content.lstrip().startswith("<!--"):
                markup = token.content.strip()[:40]
                log.warning("%s holds HTML (%s), which is published as text.", self.file, markup)
                return

    def _fault(self, cause: str) -> SayonceError:
        return SayonceError(f"Correct the front matter of {self.file}: {cause}.")


def _one_line(text: str) -> str:
    """In double quotes, YAML takes the \\b of C:\\bin for a control character."""
    return " ".join(_CONTROL.sub(" ", text).split())


def _field(fields: dict[str, Any], name: str) -> Any:
    """By any of the names that blog engines give it, in any letter case."""
    typed = {re.sub("[ -]", "_", label.casefold()): value for label, value in fields.items()}
    values = (typed.get(label) for label in _NAMES.get(name, (name,)))
    return next((value for value in values if value not in (None, "", "~", "null")), None)
