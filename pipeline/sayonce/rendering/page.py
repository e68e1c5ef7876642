"""index.html: the article as a page to publish."""

import datetime
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urljoin

from babel import Locale, UnknownLocaleError
from babel.dates import format_date

from sayonce.domain.article import Article, Picture
from sayonce.imaging.encoding import DRAWN
from sayonce.imaging.web import for_the_web
from sayonce.rendering.html import render_body
from sayonce.templating import Templates


def render_page(
    article: Article,
    templates: Templates,
    images: Mapping[str, bytes] | None = None,
    address: str = "",
    template: str = "pages/page.html",
    **values: Any,
) -> str:
    """`address` is the page's own, where it is known. `values` are for a template of another's."""
    pictures = for_the_web(images or {})
    body = render_body(article.body, pictures)
    cover = pictures.get(article.cover.file) if article.cover else None
    card = article.card or article.cover
    card = card.but(file=urljoin(address, quote(card.file))) if card else None
    top_level = min((heading.level for heading in body.headings), default=2)
    locale = _locale(article.language)
    return templates.render(
        template,
        article=article,
        address=address,
        card=card,
        cover=cover,
        cover_has_title=bool(cover and cover.origin == DRAWN),
        body=body.html,
        contents=[heading for heading in body.headings if heading.level == top_level],
        date=date_in(article.language, article.date),
        direction=direction_of(article.language),
        og_locale=f"{locale.language}_{locale.territory}" if locale and locale.territory else "",
        linked_data=_linked_data(article, card, address),
        **values,
    )


def shown_images(article: Article, images: Mapping[str, bytes]) -> dict[str, bytes]:
    """Without the social card, which the page names but never shows."""
    unshown = article.card and article.card != article.cover and article.card.file
    return {path: content for path, content in images.items() if path != unshown}


def date_in(language: str, day: datetime.date) -> str:
    locale = _locale(language)
    return format_date(day, "long", locale) if locale else day.isoformat()


def direction_of(language: str) -> str:
    locale = _locale(language)
    return locale.text_direction if locale else "auto"


def _locale(language: str) -> Locale | None:
    """None for a language that has a tag but no calendar data."""
    try:
        return Locale.parse(language, sep="-")
    except (UnknownLocaleError, ValueError):
        return None


def _linked_data(article: Article, card: Picture | None, address: str) -> dict[str, Any]:
    fields = {
        "@context": "https://schema.org",
        "@type": "BlogPosting",
        "headline": article.title,
        "description": article.description,
        "datePublished": article.date.isoformat(),
        "inLanguage": article.language,
        "keywords": article.keywords,
        "image": card and card.file,
        "url": address,
    }
    return {name: value for name, value in fields.items() if value}
