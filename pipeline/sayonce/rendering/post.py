"""index.md: an article as Markdown with front matter."""

import re
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from sayonce.domain.article import Article, Picture
from sayonce.errors import SayonceError, explain
from sayonce.text.files import split_front_matter
from sayonce.text.inert import inert

_MARKUP = re.compile(r"<|\](?=[(:])")
_END_OF_FRONT_MATTER = re.compile(r"^(?:---|\.\.\.)\s*$", re.MULTILINE)


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        """Only double quotes allow escapes."""
        return super().represent_scalar(tag, value, '"' if _MARKUP.search(value) else style)


def write_post(article: Article) -> str:
    fields = article.model_dump(mode="json", exclude={"body"}, exclude_none=True)
    fields["date"] = article.date
    return f"---\n{_as_yaml(fields)}---\n\n{inert(article.body).strip()}\n"


def with_pictures(text: str, **pictures: Picture | None) -> str:
    """The post with these fields replaced or removed, and a person's other fields as typed."""
    end = _END_OF_FRONT_MATTER.search(text, text.index("---") + 3)
    assert end
    old = re.compile(rf"^(?:{'|'.join(pictures)}):.*\n(?:[ \t].*\n)*", re.MULTILINE)
    new = {name: picture.model_dump() for name, picture in pictures.items() if picture}
    return old.sub("", text[: end.start()]) + _as_yaml(new) + text[end.start() :]


def _as_yaml(fields: dict[str, Any]) -> str:
    text = yaml.dump(fields, None, _Dumper, sort_keys=False, allow_unicode=True, width=1e9)
    # The same values to YAML, but no markup to a renderer that takes front matter for Markdown.
    return _MARKUP.sub(lambda mark: f"\\x{ord(mark[0]):X}", text)


def read_post(text: str, file: Path) -> Article:
    """A person may have added fields of their own; the page has no use for them."""
    fields, body = split_front_matter(text, file)
    known = {name: value for name, value in fields.items() if name in Article.model_fields}
    try:
        return Article.model_validate(known | {"body": body})
    except ValidationError as error:
        raise SayonceError(f"Correct the front matter of {file}: {explain(error)}") from error
