"""Jekyll: a post, and a folder of its images under assets."""

import re
from datetime import date
from pathlib import Path
from typing import Any, ClassVar

from sayonce.domain.day import read_day
from sayonce.domain.moment import now
from sayonce.errors import SayonceError
from sayonce.publishing.destination import Status
from sayonce.publishing.formats.html import Html
from sayonce.publishing.formats.markdown import Markdown
from sayonce.publishing.formats.tree import Figure
from sayonce.publishing.kinds.generator import Generator
from sayonce.publishing.post import Post

_LIQUID = re.compile(r"\{[{%]")


class _FigureHtml(Html):
    def text(self, text: str) -> str:
        return super().text(text).replace("{", "&#123;")


class _Kramdown(Markdown):
    def text(self, text: str) -> str:
        # A backslash hides nothing from Liquid, and a caret alone ends a block.
        return "&#94;" if text == "^" else super().text(text).replace(r"\{%", "&#123;%")

    def verbatim(self, code: str) -> str:
        """Unlike `render_with_liquid`, this holds on GitHub Pages' Jekyll 3 too."""
        return _LIQUID.sub(r'{{ "\g<0>" }}', code)

    def code_in_table(self, code: str) -> str:
        return code

    def heading_id(self, anchor: str) -> str:
        return f'\n{{: id="{anchor}"}}'

    def list_start(self, start: int) -> str:
        return f'\n{{: start="{start}"}}'

    def figure(self, figure: Figure) -> str:
        html = _FigureHtml({}).figure(figure._replace(source=""))
        return html.replace('src=""', f'src="{self.address(figure.source)}"', 1)


class Jekyll(Generator):
    default_section = "_posts"
    configurations = (("_config.yml", "_config.yaml", "_config.toml"),)
    draft_field = ("published", False)
    showing: ClassVar = {"draft": "unpublished", "scheduled": "future"}

    def require_hidden(self, status: Status) -> None:
        super().require_hidden(status)
        if status == "scheduled" and self.target.push and self.configuration.get("future") is None:
            file = self.configuration.files[0]
            raise SayonceError(
                f"GitHub Pages would show it at once. Add `future: false` to {file}."
            )

    def new_file(self, post: Post) -> Path:
        return self.section / f"{post.date or now():%Y-%m-%d}-{post.slug}.md"

    def folder_for(self, file: Path, key: str) -> Path:
        return self.target.path / "assets" / "posts" / key

    def slug_from(self, file: Path) -> str:
        return re.sub(r"^\d{4}-\d\d?-\d\d?-", "", file.stem)

    def reference_to(self, file: Path) -> str:
        return f"{{% link {file.relative_to(self.target.path).as_posix()} %}}"

    def is_page(self, file: Path, fields: dict[str, Any]) -> bool:
        """Its name has to begin with a date, which counts if its front matter has none."""
        day = file.stem.removesuffix(f"-{self.slug_from(file)}")
        return day != file.stem and ("date" in fields or (read_day(day) or date.max) < date.today())

    def translate(self, post: Post, images: Path) -> tuple[dict[str, Any], Markdown]:
        folder = f"/{images.relative_to(self.target.path).as_posix()}"
        addresses = {name: f"{{{{ site.baseurl }}}}{folder}/{name}" for name in post.images}
        fields: dict[str, Any] = {"layout": "post", "lang": post.language}
        # jekyll-seo-tag, which most themes use, makes `image` the social one.
        for name, picture in {"image": post.card or post.cover, "cover": post.cover}.items():
            if picture:
                fields[name] = {"path": f"{folder}/{picture.file}"} | picture.model_dump(
                    exclude={"file"}
                )
        return fields, _Kramdown(post.body, addresses)
