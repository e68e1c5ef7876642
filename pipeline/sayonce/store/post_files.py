"""Gives a Markdown file an identity that outlasts an edit, a new slug or a move."""

import secrets
from difflib import SequenceMatcher
from pathlib import Path

from sqlmodel import or_, select

from sayonce.errors import SayonceError
from sayonce.store.database import Database
from sayonce.store.tables import PostFileRow, PublicationRow

_WORDS_COMPARED = 5000


def identify(
    database: Database, path: str, slug: str, text: str, *, force: bool, remember: bool
) -> str:
    """A file is an earlier one if two of three agree: its path, its slug, and most of its text.

    While the earlier one is still in its place, a file elsewhere is a copy and not a move.
    """
    query = select(PostFileRow).where(or_(PostFileRow.path == path, PostFileRow.slug == slug))
    with database.exclusive("post files") as session:
        agreeing = [
            (votes, row)
            for row in session.exec(query.order_by(PostFileRow.key))
            if (row.path == path or not Path(row.path).exists())
            and (votes := (row.path == path) + (row.slug == slug) + _alike(row.text, text)) > 1
        ]
        earlier = max(agreeing, key=lambda pair: pair[0])[1] if agreeing else None
        key = earlier.key if earlier else secrets.token_hex(6)
        # It may be next month's post, written over last month's.
        is_doubtful = earlier and earlier.slug != slug and earlier.text != text and not force
        if is_doubtful and session.exec(select(PublicationRow).filter_by(key=key)).first():
            raise SayonceError(
                f"{path} was published under another name, with a like text. If it is that post, "
                f"add `publish_id: {key}` to its front matter, or pass --force. If it is a new "
                "one, give it a `publish_id` or a file of its own."
            )
        if remember:
            session.merge(PostFileRow(key=key, path=path, slug=slug, text=text))
    return key


def _alike(*texts: str) -> bool:
    """In order: two articles on one subject share their words, and few runs of them."""
    one, other = (text.split()[:_WORDS_COMPARED] for text in texts)
    return SequenceMatcher(None, one, other).ratio() > 0.5
