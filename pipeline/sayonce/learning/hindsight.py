"""Triples of draft, feedback and accepted text, read from the stored revisions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from sayonce.domain.brief import Brief
from sayonce.errors import SayonceError
from sayonce.folders import store_all_edits
from sayonce.settings import Settings
from sayonce.store.changes import Version, histories
from sayonce.store.jobs import Jobs
from sayonce.text.document import Document


@dataclass(frozen=True)
class Triple:
    heading: str
    draft: str
    feedback: str
    """Empty where a person changed the text and said nothing."""
    accepted: str
    created: float
    by_person: bool


@dataclass(frozen=True)
class Hindsight:
    """On one article."""

    brief: Brief
    final: Document
    triples: tuple[Triple, ...]


class _Paragraph(NamedTuple):
    heading: str
    text: str


def gather_hindsight(jobs: Jobs, settings: Settings) -> list[Hindsight]:
    """Oldest first."""
    store_all_edits(jobs, settings)
    articles = [
        _hindsight(jobs.get(job_id).brief, versions)
        for job_id, versions in histories(jobs.database)
    ]
    if not (changed := [article for article in articles if article.triples]):
        raise SayonceError(
            "No article's text has been changed yet. Edit an index.md, or run `sayonce revise`."
        )
    return changed


def _hindsight(brief: Brief, versions: Sequence[Version]) -> Hindsight:
    documents = [Document.parse(v.text, brief.language, section_level=2) for v in versions]
    texts = [_paragraphs(document) for document in documents]
    final = {paragraph.text for paragraph in texts[-1]}
    triples = (
        Triple(heading, draft, version.feedback, accepted, version.created, version.by_person)
        for version, (old, new) in zip(versions[1:], pairwise(texts), strict=True)
        for heading, draft, accepted in _differences(old, new, final)
    )
    return Hindsight(brief, documents[-1], tuple(triples))


def _paragraphs(document: Document) -> list[_Paragraph]:
    """On one line each, so that wrapping them anew is no change."""
    return [
        _Paragraph(part.heading, " ".join(f"{block.lead}{block.text}".split()))
        for part in document.parts
        for block in part.prose
    ]


def _differences(
    old: Sequence[_Paragraph], new: Sequence[_Paragraph], final: set[str]
) -> Iterator[tuple[str, str, str]]:
    before, after = ([paragraph.text for paragraph in side] for side in (old, new))
    for tag, start, end, new_start, new_end in SequenceMatcher(
        None, before, after, False
    ).get_opcodes():
        # It was only moved, or was later put back; or this step's addition was taken out again.
        undone = set(before[start:end]) <= final and not set(after[new_start:new_end]) <= final
        if tag == "equal" or undone or (tag == "delete" and set(before[start:end]) <= final):
            continue
        if tag == "insert" and set(after[new_start:new_end]) <= set(before):
            continue
        if tag == "replace" and end - start == new_end - new_start:
            for was, now in zip(old[start:end], new[new_start:new_end], strict=True):
                yield now.heading, was.text, now.text
            continue
        if tag != "replace":  # with a neighbour, or one of the two sides would be empty
            back, on = (1, 0) if start else (0, 1)
            start, new_start, end, new_end = start - back, new_start - back, end + on, new_end + on
        if before[start:end] and after[new_start:new_end]:
            passages = ("\n\n".join(side) for side in (before[start:end], after[new_start:new_end]))
            yield new[new_start].heading, next(passages), next(passages)
