"""The report's account of the sources, and of each claim beside its passage."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from sayonce.domain.evidence import Claim, Dossier, Passage, Source
from sayonce.domain.finding import Edit
from sayonce.text.document import Document
from sayonce.text.footnotes import definitions, reference
from sayonce.text.words import stems


class Shown(NamedTuple):
    passage: Passage
    label: str
    """Its footnote's, if it has one."""
    pieces: list[tuple[str, bool]]
    """Its text, and whether the claim has each piece too."""


class Checked(NamedTuple):
    claim: Claim
    passages: list[Shown]


class Evidence(NamedTuple):
    dossier: Dossier
    sources: list[tuple[Source, int]]
    """Those that bear on the brief, each with the number of sentences that cite it."""
    cited: list[Checked]
    uncited: list[Checked]


def evidence(dossier: Dossier, edit: Edit) -> Evidence:
    labels = {text: label for label, text in definitions(Document.parse(edit.markdown)).items()}
    checked = [
        Checked(
            claim,
            [
                Shown(passage, labels.get(reference(passage), ""), list(_pieces(passage, claim)))
                for passage in claim.passages
            ],
        )
        for claim in edit.claims
    ]
    uses = Counter(passage.id for passages in edit.cited.values() for passage in passages)
    sources = [(s, sum(uses[key] for key in s.kept)) for s in dossier.sources if s.kept]
    return Evidence(
        dossier,
        sorted(sources, key=lambda pair: -pair[1]),
        [one for one in checked if one.claim.supported],
        [one for one in checked if not one.claim.supported],
    )


def _pieces(passage: Passage, claim: Claim) -> Iterator[tuple[str, bool]]:
    claimed = stems(claim.text)
    for piece in re.split(r"(\w+)", passage.text):
        yield piece, bool(stems(piece) & claimed)
