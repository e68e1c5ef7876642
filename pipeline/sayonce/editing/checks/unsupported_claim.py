"""A claim that no retrieved passage bears out."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sayonce.domain.evidence import Claim
from sayonce.domain.finding import Finding
from sayonce.editing.subject import Subject
from sayonce.text.document import Block
from sayonce.text.footnotes import defined_by
from sayonce.text.grounds import Grounds
from sayonce.text.words import plain

NAME = "unsupported-claim"

_NEAREST = 4
_NUMBERING = re.compile(r"^(?:\| *)?(?:[Ss]tep )?\d{1,2}\b(?![.,]\d)")


def check(subject: Subject) -> Iterator[Finding]:
    if (grounds := subject.grounds) is None:
        return
    for sentence in subject.document.sentences:
        if (claim := subject.claims.get(sentence.text)) is None or claim.supported:
            continue
        if message := objection(grounds, claim):
            yield subject.finding(NAME, sentence, message, serious=True, remedy="repair")
        elif subject.sourced_only and sentence.section not in (0, subject.conclusion):
            yield subject.finding(NAME, sentence, "is in no source", remedy="cut")
    for block in subject.document.blocks:  # these are not patched, only reported
        for line in _statements(subject, block):
            text = plain(line)
            near = " ".join(f"{p.origin} {p.text}" for p in grounds.index.search(text, _NEAREST))
            own = grounds.support.specifics(text).beyond(near)
            if (own := replace(own, names=())).exact:
                message = f"has {own.first}, which no passage on the matter has"
                yield subject.finding(NAME, block, message, line.strip(">“” "), serious=True)


def objection(grounds: Grounds, claim: Claim) -> str:
    """Why it cannot stand without a footnote, if it cannot."""
    if claim.supported:
        return ""
    if claim.contradicted:
        return f"is at odds with “{claim.passages[0].origin}”"
    own = grounds.support.specifics(claim.text)
    if not (own.exact or (own.names and grounds.binding)):
        return ""
    if claim.lacking:
        return f"has {claim.lacking}, which no passage on the matter has"
    return f"says more than “{claim.passages[0].origin}” does"


def _statements(subject: Subject, block: Block) -> list[str]:
    """What a table, a quotation, a heading or the front matter states."""
    if block.kind == "front_matter":
        return [subject.title, subject.description]
    if block.kind == "heading":
        return [_NUMBERING.sub("", block.text)]
    lines = block.text.splitlines() if block.kind == "other" and not defined_by(block) else []
    if block.text.startswith(">"):
        quoted = (line.strip('>"“” ') for line in lines)
        return [f"“{line}”" for line in quoted if line and not line.startswith(("—", "-"))]
    return [_NUMBERING.sub("", line) for line in lines if "|" in line]
