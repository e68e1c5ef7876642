"""index.html: the article as a page to publish."""

from typing import Any

from babel import Locale, UnknownLocaleError
from babel.dates import format_date

from sayonce.domain.article import Article
from sayonce.rendering.html import render_body
from sayonce.templating import Templates


def render_page(article: Article, templates: Templates) -> str:
    body = render_body(article.body)
    top_level = min((heading.level for heading in body.headings), default=2)
    locale = _locale(article.language)
    return templates.render(
        "pages/page.html",
        article=article,
        body=body.html,
        contents=[heading for heading in body.headings if heading.level == top_level],
        date=format_date(article.date, "long", locale) if locale else article.date.isoformat(),
        direction=locale.text_direction if locale else "auto",
        og_locale=f"{locale.language}_{locale.territory}" if locale and locale.territory else "",
        linked_data=_linked_data(article),
    )


def _locale(language: str) -> Locale | None:
    """None for a language that has a tag but no calendar data."""
    try:
        return Locale.parse(language, sep="-")
    except (UnknownLocaleError, ValueError):
        return None


def _linked_data(article: Article) -> dict[str, Any]:
    fields = {
        "@context": "https://schema.org",
        "@type": "BlogPosting",
        "headline": article.title,
        "description": article.description,
        "datePublished": article.date.isoformat(),
        "inLanguage": article.language,
        "keywords": article.keywords,
        "image": article.cover and article.cover.file,
    }
    return {name: value for name, value in fields.items() if value}
