"""What a check objects to, and what the editor did about it."""

from typing import Literal

from sayonce.domain.evidence import Claim, Passage
from sayonce.domain.value import Value

Remedy = Literal["cut", "replace", "rewrite", "repair", "add", "subhead", "merge", "none"]


class Finding(Value):
    check: str
    block: int
    line: int
    quote: str
    """The offending text, exactly as it stands in the block."""
    message: str
    serious: bool = False
    """Left open, it sends the article to review."""
    remedy: Remedy = "none"
    replacement: str = ""
    """For "replace", the new text. For "add", the point to make, or nothing for any new one.

    For "repair", what takes the quote's place if the model cannot mend it, or nothing to cut it.
    """
    words: int = 0
    """For "add", how many are wanted."""


class Patch(Value):
    """One attempt to clear a finding."""

    finding: Finding
    old: str
    """Empty where the patch adds a block."""
    new: str
    """Empty where the patch cuts."""
    lesson: str = ""
    """Why it was rejected. Empty if it was kept."""


class Round(Value):
    """One editing pass, with every patch that was tried."""

    patches: tuple[Patch, ...]


class Overlap(Value):
    """How much the sections of a text repeat each other."""

    headings: tuple[str, ...]
    repeats: tuple[tuple[int, ...], ...]
    """repeats[i][j], j <= i: how many sentences of section i restate one of section j."""
    closest: tuple[tuple[float, ...], ...]
    """closest[i][j], j <= i: the highest similarity between two of their sentences."""


class Edit(Value):
    """The outcome of the patch loop."""

    markdown: str
    rounds: tuple[Round, ...]
    open_findings: tuple[Finding, ...]
    overlap_before: Overlap
    overlap_after: Overlap
    claims: tuple[Claim, ...] = ()
    """One for each sentence of `markdown` that was checked against the evidence."""

    @property
    def cited(self) -> dict[str, tuple[Passage, ...]]:
        return {claim.text: claim.passages for claim in self.claims if claim.supported}

    @property
    def needs_review(self) -> bool:
        return any(finding.serious for finding in self.open_findings)
