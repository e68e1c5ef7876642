"""Proposes a patch for one finding: in code where that is safe, and by the model otherwise."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Protocol

from sayonce.domain.finding import Finding, Patch
from sayonce.editing.checks import joins, misplaced_point, restatement
from sayonce.editing.guards import cut_fault, rewrite_fault
from sayonce.editing.judging import join_is_mended
from sayonce.editing.repairing import repair, tries_to_repair
from sayonce.editing.subject import Subject
from sayonce.editing.survivors import standing_alone
from sayonce.llm.gateway import Gateway, Shape
from sayonce.llm.replies import read_line, read_sentence
from sayonce.text.document import Block
from sayonce.text.sentences import leans_back
from sayonce.text.words import capitalised, count_words


class Extend(Protocol):
    """Writes more Markdown for a section."""

    async def __call__(
        self,
        step: str,
        number: int,
        so_far: str,
        words: int,
        point: str,
        lessons: Sequence[str],
        side: int | None = None,
    ) -> str: ...


_REWRITES_BEFORE_CUTTING = 2
_POINT_WORDS = 70
_SAME_HEADING = 0.8
_REPEATS = (restatement.NAME, misplaced_point.NAME)


def patch_in_code(
    subject: Subject, finding: Finding, lessons: Sequence[str], small: bool
) -> Patch | None:
    """A patch that needs no model, if there is one."""
    if finding.remedy == "replace" and not lessons:
        return Patch(finding=finding, old=finding.quote, new=finding.replacement)
    if finding.remedy == "merge" and not lessons:
        return Patch(finding=finding, old=finding.quote, new=finding.quote)
    if finding.remedy == "repair":
        if len(lessons) < tries_to_repair(finding, small):
            return None
        if finding.replacement:
            return Patch(finding=finding, old=finding.quote, new=finding.replacement)
    elif finding.remedy != "cut":
        return None
    dependants = _dependants(subject, finding)
    if dependants and not lessons and (freed := standing_alone(finding.quote, dependants[0])):
        patch = Patch(finding=finding, old=_span(subject, finding, dependants[:1]), new=freed)
        return patch.but(lesson=rewrite_fault(subject, patch, meaning=freed))
    # Our own draft can spare a sentence that leans on the cut, and a small model mends it badly.
    spare = subject.plan is not None and (small or len(lessons) >= _REWRITES_BEFORE_CUTTING)
    if dependants and not spare and finding.remedy == "cut":
        return None
    block = subject.document.block(finding.block)
    if spare and small and not lessons and _opens_with_repeat(block, finding):
        patch = Patch(finding=finding, old=block.text, new="")
        return patch.but(lesson=cut_fault(subject, patch))
    patch = Patch(finding=finding, old=_span(subject, finding, dependants), new="")
    return patch.but(lesson=cut_fault(subject, patch))


async def patch_by_model(
    gateway: Gateway,
    step: str,
    subject: Subject,
    finding: Finding,
    lessons: Sequence[str],
    extend: Extend | None,
) -> Patch:
    part = subject.document.part_of(finding.block)
    if finding.remedy == "subhead":
        return await _subhead(gateway, step, subject, finding)
    if finding.remedy == "repair":
        return await repair(gateway, step, subject, finding, lessons)
    if finding.remedy != "add" or extend is None:
        return await _rewrite(gateway, step, subject, finding, lessons)
    words = finding.words or _POINT_WORDS
    more = await extend(step, part.number, part.source, words, finding.replacement, lessons)
    return Patch(finding=finding, old="", new=more, lesson="" if more else "Say something new.")


async def _rewrite(
    gateway: Gateway, step: str, subject: Subject, finding: Finding, lessons: Sequence[str]
) -> Patch:
    block = subject.document.block(finding.block)
    # The sentence after a cut is made to stand alone, and takes the place of both.
    survivor = _dependants(subject, finding)[:1] if finding.remedy == "cut" else []
    old = _span(subject, finding, survivor)
    new = await gateway.try_ask(
        step,
        gateway.user(
            "rewrite",
            finding=finding,
            survivor=survivor[0] if survivor else "",
            paragraph=block.text,
            lessons=lessons,
        ),
        shape=Shape(40 + 3 * count_words(old), temperature=0.4, stop=("\n",)),
        read=read_sentence,
        attempts=1,
    )
    patch = Patch(finding=finding, old=old, new=new or "")
    if not new:
        return patch.but(new=old, lesson="Reply with the rewritten sentence only.")
    lesson = rewrite_fault(subject, patch, meaning=survivor[0] if survivor else old)
    if survivor and leans_back(new):
        lesson = lesson or "Begin with the thing itself, not with a word that points back."
    if not lesson and finding.check == joins.NAME:
        mended = await join_is_mended(gateway.judge, step, patch)
        lesson = "" if mended else "The fault is still there."
    return patch.but(lesson=lesson)


async def _subhead(gateway: Gateway, step: str, subject: Subject, finding: Finding) -> Patch:
    document = subject.document
    part, block = document.part_of(finding.block), document.block(finding.block)
    beneath = takewhile(lambda b: b.kind != "heading", part.blocks[part.blocks.index(block) :])
    openers = [document.split(paragraph)[0] for paragraph in beneath if paragraph.is_prose]
    line = await gateway.try_ask(
        step,
        gateway.user("subheading", heading=part.heading, sentences=openers[:4]),
        shape=Shape(30, stop=("\n",)),
        read=read_line,
    )
    heading = capitalised((line or "").rstrip(".:"))
    taken = {other.text.casefold() for other in document.blocks if other.kind == "heading"}
    is_new = heading.casefold() not in taken and (
        subject.embedder.closest(heading, [part.heading]) < _SAME_HEADING
    )
    usable = is_new and 0 < count_words(heading) <= 9
    lesson = "" if usable else "Give a short heading that the article does not have yet."
    return Patch(finding=finding, old="", new=f"### {heading}", lesson=lesson)


def _opens_with_repeat(block: Block, finding: Finding) -> bool:
    """A small model's paragraph only enlarges on its first sentence, so it goes with it."""
    return finding.check in _REPEATS and block.text.startswith(finding.quote)


def _dependants(subject: Subject, finding: Finding) -> list[str]:
    """The sentences that would dangle if the quoted one were cut."""
    sentences = subject.document.split(subject.document.block(finding.block))
    after = list(takewhile(lambda sentence: sentence != finding.quote, reversed(sentences)))
    return list(takewhile(leans_back, reversed(after)))


def _span(subject: Subject, finding: Finding, followers: Sequence[str]) -> str:
    """The block's text from the quote to the end of the sentences that follow it."""
    text = subject.document.block(finding.block).text
    start = text.rfind(finding.quote)
    end = start + len(finding.quote)
    for follower in followers:
        end = text.index(follower, end) + len(follower)
    return text[start:end]
