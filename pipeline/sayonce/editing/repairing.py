"""Mends a sentence that goes beyond its passage, or copies it."""

from collections.abc import Sequence

from sayonce.domain.finding import Finding, Patch
from sayonce.editing.checks import long_copy
from sayonce.editing.guards import form_fault
from sayonce.editing.subject import Subject
from sayonce.llm.gateway import Gateway, Shape
from sayonce.llm.replies import read_sentence
from sayonce.text.tells import SOURCE_TALK
from sayonce.text.words import count_words, plain

_SAME_MATTER = 0.6


def tries_to_repair(finding: Finding, small: bool) -> int:
    """Before code quotes or cuts the sentence. A small model does not see what it got wrong."""
    return 0 if small and finding.check != long_copy.NAME else 2


async def repair(
    gateway: Gateway, step: str, subject: Subject, finding: Finding, lessons: Sequence[str]
) -> Patch:
    """The new sentence is checked like any other before the patch is kept."""
    old = finding.quote
    passages = claim.passages if (claim := subject.claims.get(plain(old))) else ()
    new = await gateway.try_ask(
        step,
        gateway.user(
            "paraphrase" if finding.check == long_copy.NAME else "repair",
            finding=finding,
            passages=passages,
            lessons=lessons,
        ),
        shape=Shape(40 + 3 * count_words(old), stop=("\n",)),
        read=read_sentence,
        attempts=1,
    )
    patch = Patch(finding=finding, old=old, new=new or old)
    if count_words(patch.new) > 1.5 * count_words(old) + 10:
        return patch.but(lesson=f"Keep to about {count_words(old)} words.")
    if (
        subject.embedder.closest(plain(patch.new), [plain(old), *(p.text for p in passages)])
        < _SAME_MATTER
    ):
        return patch.but(lesson="Keep to the sentence's own subject.")
    copied_from = subject.grounds if finding.check == long_copy.NAME else None
    if copied_from and not copied_from.support.follows(plain(patch.new), plain(old)):
        return patch.but(lesson="Say exactly what the sentence says.")
    if SOURCE_TALK.search(patch.new) and not SOURCE_TALK.search(old):
        return patch.but(lesson="State the fact itself, and do not speak of the source.")
    return patch.but(lesson=form_fault(subject, patch))
