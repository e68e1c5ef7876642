"""An article's folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from pydantic import ValidationError

from sayonce.domain.article import Article
from sayonce.domain.finding import Edit
from sayonce.domain.plan import Plan
from sayonce.domain.record import Call, Record
from sayonce.errors import SayonceError, explain
from sayonce.rendering.page import render_page
from sayonce.rendering.post import read_post, write_post
from sayonce.rendering.report import render_report
from sayonce.templating import Templates
from sayonce.text.files import MAX_POST_BYTES, read_text, write_whole

_SLUG_CHARACTERS = 60


def claim_folder(out: Path, topic: str) -> Path:
    """A new, empty folder named for the topic."""
    from slugify import slugify

    slug = slugify(
        topic[:500].replace("'", "").replace("’", ""),
        max_length=_SLUG_CHARACTERS,
        word_boundary=True,
        save_order=True,
    )
    try:
        out.mkdir(parents=True, exist_ok=True)
        for number in count(1):
            folder = out.resolve() / ((slug or "article") + f"-{number}" * (number > 1))
            try:
                folder.mkdir()  # atomic, so two commands at once cannot take the same one
                break
            except FileExistsError:
                continue
    except OSError as error:
        raise SayonceError(
            f"Cannot make a folder in {out}: {error.strerror}. Choose another with --out."
        ) from error
    return folder


@dataclass(frozen=True)
class Bundle:
    folder: Path
    templates: Templates

    @property
    def post(self) -> Path:
        return self.folder / "index.md"

    def read_plan(self) -> Plan | None:
        """The plan on disk, with any changes that a person has made."""
        if not (file := self.folder / "plan.json").exists():
            return None
        try:
            return Plan.model_validate_json(read_text(file, 8 * MAX_POST_BYTES))
        except ValidationError as error:
            raise SayonceError(f"Correct {file}, then resume: {explain(error)}") from error

    def read_markdown(self) -> str:
        return read_text(self.post, MAX_POST_BYTES)

    def save_plan(self, plan: Plan) -> None:
        self._save("plan.json", plan.model_dump_json(indent=2) + "\n")

    def save_record(self, record: Record) -> None:
        self._save("run.json", record.model_dump_json(indent=2) + "\n")

    def save_article(self, article: Article, cover: bytes) -> None:
        """A run that was killed here may have left files that a person has since changed."""
        if article.cover and not (self.folder / article.cover.file).exists():
            self._save(article.cover.file, cover)
        if not self.post.exists():
            self._save(self.post.name, write_post(article))
        self._save_page(self.read_markdown())

    def save_revision(self, markdown: str) -> None:
        """Replace index.md, and keep what it held in history/."""
        self._save_page(markdown)
        names = (f"history/index-{number}.md" for number in count(1))
        name = next(name for name in names if not (self.folder / name).exists())
        self._save(name, self.post.read_bytes())
        self._save(self.post.name, markdown)

    def save_report(self, record: Record, plan: Plan, edit: Edit, calls: Sequence[Call]) -> None:
        self._save("report.html", render_report(record, plan, edit, calls, self.templates))

    def _save_page(self, markdown: str) -> None:
        self._save("index.html", render_page(read_post(markdown, self.post), self.templates))

    def _save(self, name: str, content: str | bytes) -> None:
        write_whole(self.folder / name, content)
