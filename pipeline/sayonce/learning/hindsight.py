"""Triples of draft, feedback and accepted text, read from the stored revisions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise, zip_longest

from sayonce.domain.brief import Brief
from sayonce.errors import SayonceError
from sayonce.folders import store_all_edits
from sayonce.settings import Settings
from sayonce.store.changes import Version, histories
from sayonce.store.jobs import Jobs
from sayonce.text.document import Document, Part
from sayonce.text.footnotes import without_footnotes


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
    chains: tuple[tuple[Triple, ...], ...]
    """Each holds the changes to one passage, in their order."""

    @property
    def triples(self) -> list[Triple]:
        return [triple for chain in self.chains for triple in chain]


def gather_hindsight(jobs: Jobs, settings: Settings) -> list[Hindsight]:
    """Oldest first."""
    store_all_edits(jobs, settings)
    articles = [
        _hindsight(jobs.get(job_id).brief, versions)
        for job_id, versions in histories(jobs.database)
    ]
    if not (changed := [article for article in articles if article.chains]):
        raise SayonceError(
            "No article's text has been changed yet. Edit an index.md, or run `sayonce revise`."
        )
    return changed


def _hindsight(brief: Brief, versions: Sequence[Version]) -> Hindsight:
    documents = [
        Document.parse(without_footnotes(v.text), brief.language, section_level=2) for v in versions
    ]
    chains: list[list[Triple]] = []
    for version, (old, new) in zip(versions[1:], pairwise(documents), strict=True):
        open_ended = {chain[-1].accepted: chain for chain in chains}
        for heading, draft, accepted in _differences(old, new):
            if (chain := open_ended.pop(draft, None)) is None:
                chains.append(chain := [])
            chain.append(
                Triple(
                    heading, draft, version.feedback, accepted, version.created, version.by_person
                )
            )
    kept = (tuple(chain) for chain in chains if chain[0].draft != chain[-1].accepted)
    return Hindsight(brief, documents[-1], tuple(kept))


def _differences(old: Document, new: Document) -> Iterator[tuple[str, str, str]]:
    """Heading, draft and accepted text. A whole section that came or went shows no better way."""
    in_old, in_new = ({p for part in side.parts for p in _paragraphs(part)} for side in (old, new))
    moved = in_old & in_new
    for was, now in _same_sections(old, new):
        before, after = _paragraphs(was), _paragraphs(now)
        for _, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
            gone = [paragraph for paragraph in before[start:end] if paragraph not in moved]
            come = [paragraph for paragraph in after[new_start:new_end] if paragraph not in moved]
            if len(gone) == len(come):
                yield from ((now.heading, *pair) for pair in zip(gone, come, strict=True))
                continue
            # With a neighbour, where one of the two sides would be empty.
            above = [] if gone and come else before[start - 1 : start]
            below = [] if (gone and come) or above else before[end : end + 1]
            draft, accepted = ("\n\n".join([*above, *run, *below]) for run in (gone, come))
            if draft and accepted:
                yield now.heading, draft, accepted


def _same_sections(old: Document, new: Document) -> Iterator[tuple[Part, Part]]:
    """By heading or, for one whose heading was changed, by place."""
    by_heading = {part.heading: part for part in old.parts}
    headings = {part.heading for part in new.parts}
    for part, in_its_place in zip_longest(new.parts, old.parts[: len(new.parts)]):
        if part.heading in by_heading:
            yield by_heading[part.heading], part
        elif in_its_place and in_its_place.heading not in headings:
            yield in_its_place, part


def _paragraphs(part: Part) -> list[str]:
    """On one line each, so that wrapping them anew is no change."""
    return [" ".join((block.lead + block.text).split()) for block in part.prose]
