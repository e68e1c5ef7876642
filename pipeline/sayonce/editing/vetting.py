"""Decides which of a round's patches are kept, by checking the text that they make."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sayonce.domain.finding import Finding, Patch
from sayonce.editing.checks import length, missing_point, run_checks, unsupported_claim
from sayonce.editing.guards import can_remove
from sayonce.editing.splicing import apply_patches
from sayonce.editing.subject import Subject
from sayonce.text.document import Document
from sayonce.text.words import plain


def compatible(document: Document, patches: Sequence[Patch]) -> list[Patch]:
    """The patches that can all be applied at once. The others wait for the next round."""
    kept: list[Patch] = []
    claimed: dict[int, list[range]] = defaultdict(list)
    emptied: set[int] = set()
    for patch in patches:
        block = document.block(patch.finding.block)
        if patch.old and not patch.lesson:
            start = block.text.rfind(patch.old)
            span = range(start, start + len(patch.old))
            spans = [*claimed[block.id], span]
            if any(span.start < other.stop and other.start < span.stop for other in spans[:-1]):
                continue
            untouched = (c for at, c in enumerate(block.text) if not any(at in s for s in spans))
            if not patch.new and not any(map(str.isalnum, untouched)):
                # Each cut is safe alone, but together they could leave a heading with nothing.
                index = document.index_of(block)
                if emptied & {index - 1, index + 1} or not can_remove(document, block):
                    continue
                emptied.add(index)
            claimed[block.id] = spans
        kept.append(patch)
    return kept


def vetted(
    subject: Subject, checks: Sequence[str], findings: list[Finding], patches: list[Patch]
) -> tuple[Subject, list[Patch]]:
    """The patched subject, and the patches with a lesson on each one that was rejected."""
    while True:
        standing = [patch for patch in patches if not patch.lesson]
        patched = replace(subject, document=apply_patches(subject.document, standing))
        now = run_checks(patched, checks)
        lessons = {patch: _new_fault(patch, findings, now) for patch in standing}
        lessons |= _lost_points(subject, standing, findings, now)
        if not any(lessons.values()):
            return patched, patches
        patches = [patch.but(lesson=patch.lesson or lessons[patch]) for patch in patches]


def _new_fault(patch: Patch, before: list[Finding], now: list[Finding]) -> str:
    target = patch.finding
    # The next pass cuts a weak sentence from new material, at less cost than writing it again.
    if not patch.new or target.check == length.NAME or target.remedy == "merge":
        return ""
    for finding in now:
        if finding.check == target.check == missing_point.NAME:
            if finding.replacement == target.replacement:
                return f"Deal with all of this, by name: {target.replacement}"
        elif finding.quote in patch.new and (finding.block == target.block or not patch.old):
            # Code makes a replacement exactly, so what is left in it was there before.
            if target.remedy == "replace":
                continue
            inherited = any(
                old.check == finding.check and patch.old and old.quote in patch.old
                for old in before
            )
            if finding.check == target.check or (finding.serious and not inherited):
                return f"Last time it {finding.message}."
    return ""


def _lost_points(
    subject: Subject, patches: list[Patch], before: list[Finding], now: list[Finding]
) -> dict[Patch, str]:
    """For each point that has gone missing, the patch that most likely took it."""
    was_missing = {f.replacement for f in before if f.check == missing_point.NAME}
    lost = [f.replacement for f in now if f.check == missing_point.NAME]
    suspects = [patch for patch in patches if patch.old]
    removed = [plain(patch.old) for patch in suspects]
    takers = {
        suspects[subject.embedder.similarities([point], removed).argmax()]: point
        for point in lost
        if suspects and point not in was_missing
    }
    return {  # a false claim goes even so, and the point is made again
        patch: f"Keep the point: {point}"
        for patch, point in takers.items()
        if patch.finding.check != unsupported_claim.NAME
    }
