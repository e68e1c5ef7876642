"""Gives a Markdown file an identity that outlasts an edit, a new slug or a move."""

import secrets
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from sqlmodel import or_, select

from sayonce.store.database import Database
from sayonce.store.tables import PostFileRow

_WORDS_COMPARED = 5000


class Identity(NamedTuple):
    key: str
    slug: str


def identify(
    database: Database, path: str, slug: str, text: str, *, keep_slug: bool, remember: bool
) -> Identity:
    """A file is an earlier one if two of three agree: its path, its slug, and most of its text.

    While the earlier one is still in its place, a file elsewhere is a copy and not a move.
    """
    query = select(PostFileRow).where(or_(PostFileRow.path == path, PostFileRow.slug == slug))
    with database.exclusive("post files") as session:
        agreeing = {
            Identity(row.key, row.slug): votes
            for row in session.exec(query.order_by(PostFileRow.key))
            if (row.path == path or not Path(row.path).exists())
            and (votes := (row.path == path) + (row.slug == slug) + _alike(row.text, text)) > 1
        }
        found = max(
            agreeing, key=agreeing.__getitem__, default=Identity(secrets.token_hex(6), slug)
        )
        slug = found.slug if keep_slug else slug
        if remember:
            session.merge(PostFileRow(key=found.key, path=path, slug=slug, text=text))
    return Identity(found.key, slug)


def _alike(*texts: str) -> bool:
    """In order: two articles on one subject share their words, and few runs of them."""
    one, other = (text.split()[:_WORDS_COMPARED] for text in texts)
    return SequenceMatcher(None, one, other).ratio() > 0.5
