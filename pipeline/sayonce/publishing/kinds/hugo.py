"""Hugo: a page bundle."""

import re
from itertools import product
from pathlib import Path
from typing import Any, ClassVar

from sayonce.publishing.destination import Copy
from sayonce.publishing.formats.markdown import Markdown
from sayonce.publishing.formats.tree import Figure
from sayonce.publishing.kinds.configuration import lowered
from sayonce.publishing.kinds.generator import CONTENT_SUFFIXES, Generator
from sayonce.publishing.post import Post

_SHORTCODE = re.compile(
    r"\{\{(?:<((?:(?!\*/).)*?)>|%((?:(?!\*/).)*?)%)\}\}|\{(?=\{[<%])|(?<=<)!(?=--more-->)"
)
# Hugo's own escape needs both ends of a shortcode. For the rest, it is made to print one character.
_CHARACTERS = {"{": "open_brace", "!": "exclamation_mark"}
_CONFIGURATIONS = (
    *((folder, ("hugo", "config")) for folder in ("", "config/_default/", "config/production/")),
    ("config/_default/", ("languages",)),
)
_DATES = {"publishdate", "pubdate", "published", "expirydate", "unpublishdate"}
_BUILD_TERMS = _DATES | {"headless", "build", "_build"}


class _HugoMarkdown(Markdown):
    def verbatim(self, code: str) -> str:
        return _SHORTCODE.sub(_defused, code)

    def heading_id(self, anchor: str) -> str:
        return f' {{id="{anchor}"}}'

    def figure(self, figure: Figure) -> str:
        if not figure.caption:
            return super().figure(figure)
        caption = re.sub(r"[^\w ,.?\'’]|_|(?<=^\d)\.", _entity, figure.caption)  # it is Markdown
        alt = figure.alt.replace("`", "'")
        return f"{{{{< figure src=`{figure.source}` alt=`{alt}` caption=`{caption}` >}}}}"


class Hugo(Generator):
    default_section = "content/posts"
    configurations = tuple(
        tuple(map("".join, product([folder], names, (".toml", ".yaml", ".yml", ".json"))))
        for folder, names in _CONFIGURATIONS
    )
    draft_field = ("draft", True)
    showing: ClassVar = {"draft": "buildDrafts", "scheduled": "buildFuture"}

    def holder_of(self, slug: str) -> Copy | None:
        """An index.md would turn the pages in a folder of that name into mere resources."""
        folder = self.section / slug
        if holder := super().holder_of(slug):
            return holder
        if any(file.suffix in CONTENT_SUFFIXES for file in folder.rglob("*")):
            return Copy(str(folder), "", slug, str(folder), "live", None, {})
        return None

    def new_file(self, post: Post) -> Path:
        return self.section / post.slug / "index.md"

    def folder_for(self, file: Path, key: str) -> Path:
        return file.parent

    def slug_from(self, file: Path) -> str:
        return file.parent.name if file.name.partition(".")[0] in ("index", "_index") else file.stem

    def reference_to(self, file: Path) -> str:
        """By its path inside the content folder, of which each language may have its own."""
        languages = lowered(self.configuration.get("languages")).values()
        named = [lowered(language).get("contentdir") for language in languages]
        names = [*named, self.configuration.get("contentDir"), self.target.section.split("/")[0]]
        folders = (self.target.path / name for name in filter(None, [*names, "content"]))
        inside = file.relative_to(next(filter(file.is_relative_to, folders)))
        return f"{{{{< relref `/{inside.as_posix()}` >}}}}"

    def is_page(self, file: Path, fields: dict[str, Any]) -> bool:
        is_resource = file.stem != "index" and file.with_name("index.md").exists()
        is_translation = len(file.suffixes) > 1
        has_terms = _BUILD_TERMS.intersection(fields)
        return not (is_resource or is_translation or has_terms or file.stem == "_index")

    def translate(self, post: Post, images: Path) -> tuple[dict[str, Any], Markdown]:
        markdown = _HugoMarkdown(post.body)
        body = markdown.document()
        fields: dict[str, Any] = {}
        # Hugo's social image is the resource named like *feature*, or else like *cover*.
        if post.card and post.card.file.startswith("card"):
            fields["resources"] = [{"src": post.card.file, "name": f"feature-{post.card.file}"}]
        if post.cover:  # Hugo leaves this to its themes, which mostly read one of the two
            fields["cover"] = {"image": post.cover.file, "alt": post.cover.alt, "relative": True}
            fields["featured_image"] = post.cover.file
        return fields | {name: mark for mark, name in _CHARACTERS.items() if name in body}, markdown


def _defused(found: re.Match[str]) -> str:
    if (mark := found[0]) in _CHARACTERS:
        return f"{{{{% param {_CHARACTERS[mark]} %}}}}"
    return f"{mark[:3]}/*{mark[3:-3]}*/{mark[-3:]}"


def _entity(mark: re.Match[str]) -> str:
    return f"&#{ord(mark[0])};"
