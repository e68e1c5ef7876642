"""A finished text, and what a page needs to know about it."""

import datetime

from sayonce.domain.value import Value


class Picture(Value):
    file: str
    """Relative to the article's folder."""
    alt: str
    width: int
    height: int


class Article(Value):
    title: str
    description: str
    slug: str
    date: datetime.date
    language: str = "en"
    keywords: tuple[str, ...] = ()
    cover: Picture | None = None
    card: Picture | None = None
    """For social media, where the cover itself is not 1200 by 630."""
    body: str
    """Markdown, without the title."""
