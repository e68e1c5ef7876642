"""index.md: an article as Markdown with front matter."""

from pathlib import Path

import yaml
from pydantic import ValidationError

from sayonce.domain.article import Article
from sayonce.errors import SayonceError, explain
from sayonce.text.files import split_front_matter
from sayonce.text.inert import inert


def write_post(article: Article) -> str:
    fields = article.model_dump(mode="json", exclude={"body"}, exclude_none=True)
    fields["date"] = article.date
    front_matter = yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=10_000)
    return f"---\n{front_matter}---\n\n{inert(article.body).strip()}\n"


def read_post(text: str, file: Path) -> Article:
    """A person may have added fields of their own; the page has no use for them."""
    fields, body = split_front_matter(text, file)
    known = {name: value for name, value in fields.items() if name in Article.model_fields}
    try:
        return Article.model_validate(known | {"body": body})
    except ValidationError as error:
        raise SayonceError(f"Correct the front matter of {file}: {explain(error)}") from error
