"""Tells a calendar's header from the rows above it, and what each of its columns holds."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sayonce.errors import SayonceError, unknown_name

# The likeliest first. Beside a Title, a Topic is a category; beside a Publish Date, a Due Date
# is the draft's.
_NAMES = {
    "topic": """working title, title, post title, blog title, blog post title, article title,
        content title, headline, topic, blog topic, post topic, content topic, topic title,
        title topic, name, post name, task name, blog post, post, idea, titel, thema, titre,
        sujet, título, tema, titolo""",
    "publish_at": """publish at, publish date, publication date, publishing date, publish on,
        date to publish, target publish date, planned publish date, go live date, go live,
        live date, post date, posting date, scheduled date, scheduled for, planned date,
        target date, date, due date, due, deadline, date published, published date, datum, fecha,
        data, veröffentlichungsdatum""",
    "time": "publish time, posting time, time",
    "status": "status, post status, content status, publish status, state, stage, statut, estado",
    "done": "done, published, posted, complete, completed, published on",
    "keywords": """primary keyword, target keyword, focus keyword, main keyword, seo keyword,
        focus keyphrase, keyphrase, keyword, secondary keyword""",
    "audience": "audience, target audience, persona, buyer persona, readers",
    "words": "words, word count, target word count, target length, length",
    "must_cover": "must cover, questions to answer, required headings, key points",
    "avoid": "avoid, what not to cover, do not cover",
    "tone": "tone, tone of voice, voice",
    "language": "language",
    "notes": "notes, brief, description, summary, angle, cta, call to action",
    "sources": "sources",
    "publish_to": "publish to",
    "id": "id",
}
_ZONE = re.compile(r"(?i:time ?zone)|\((?:[A-Z]{1,3}T|UTC)\b")
_SEVERAL = {"keywords", "must_cover", "notes"}
"""These take every column that fits, and the others the likeliest."""


def bare(text: str) -> str:
    """A name or a status without its case, spacing, punctuation, emoji or remarks in brackets."""
    text = re.sub(r"\([^()]*\)", "", unicodedata.normalize("NFKC", text))
    return "".join(filter(str.isalnum, text)).casefold()


def _key(name: str) -> str:
    """In the singular. But a Source is where an idea came from, and no list of Sources."""
    return (key := bare(name)).removesuffix("s" * (key != "sources"))


_KNOWN = {
    _key(name): (field, rank)
    for field, names in _NAMES.items()
    for rank, name in enumerate(names.split(","))
}


def field_named(name: str) -> str | None:
    return _KNOWN.get(_key(name), (None,))[0]


def _likely(name: str) -> tuple[str, float] | None:
    """Its field and its rank. One that only resembles ours still beats a bare Name or Date."""
    key = _key(name)
    known = _KNOWN.get(key)
    if not known and key.endswith(("title", "topic", "headline")):
        return "topic", _KNOWN["name"][1] - 0.5
    is_dated = "date" in name.casefold() or key == "publish"
    if is_dated and "pub" in name.casefold() and (not known or key in ("date", "duedate")):
        return "publish_at", _KNOWN["date"][1] - 0.5
    return known


@dataclass(frozen=True)
class Columns:
    names: Sequence[str]
    places: Mapping[str, Sequence[int]]
    """From each field to the columns that fill it."""

    @property
    def fit(self) -> tuple[bool, int]:
        """How much the row looks like a calendar's header."""
        return {"topic", "publish_at"} <= self.places.keys(), len(self.places)

    def cells(self, field: str, row: Sequence[str]) -> list[tuple[str, str]]:
        """Those that are not empty, each with its column's name."""
        places = self.places.get(field, ())
        return [(self.names[at], row[at]) for at in places if at < len(row) and row[at]]

    def cell(self, field: str, row: Sequence[str]) -> str:
        return "\n".join(text for _, text in self.cells(field, row))

    def describe(self) -> str:
        taken = {at: field for field, places in self.places.items() for at in places}
        uses = ", ".join(f"“{self.names[at]}” for {taken[at]}" for at in sorted(taken))
        rest = ", ".join(f"“{n}”" for at, n in enumerate(self.names) if n and at not in taken)
        zones = " No header or column sets the time zone: `timezone` under [calendar] does."
        names_a_zone = any(map(_ZONE.search, self.names))
        return f"Took {uses}." + f" Left out {rest}." * bool(rest) + zones * names_a_zone


def read_header(names: Sequence[str], chosen: Mapping[str, str]) -> Columns:
    """`chosen` is from a field to its column's name, or to nothing if it is to have none."""
    ranked: dict[str, list[tuple[float, int]]] = defaultdict(list)
    wanted = {name.casefold(): field for field, name in chosen.items() if name}
    for at, name in enumerate(names):
        if field := wanted.get(name.casefold()):
            ranked[field].append((0, at))
        elif (known := _likely(name)) and known[0] not in chosen:
            ranked[known[0]].append((known[1], at))
    places = {
        field: [at for _, at in sorted(found)[: None if field in _SEVERAL else 1]]
        for field, found in ranked.items()
    }
    return Columns(names, places)


def read_choices(flags: Iterable[str]) -> dict[str, str]:
    chosen = {}
    for flag in flags:
        field, equals, name = (part.strip() for part in flag.partition("="))
        if not equals:
            raise SayonceError(f'--column takes a field and a name, as in --column "topic={flag}".')
        if field not in _NAMES:
            raise SayonceError(f"--column names an {unknown_name('field', field, _NAMES)}")
        chosen[field] = " ".join(name.split())
    return chosen
