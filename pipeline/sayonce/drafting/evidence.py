"""What the writer is shown of the evidence, and how its replies are read where there is some."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

from sayonce.domain.evidence import Passage
from sayonce.domain.plan import Plan, Section
from sayonce.llm.backend import Reply
from sayonce.llm.desk import Desk
from sayonce.llm.points import paragraph_words
from sayonce.llm.replies import read_prose
from sayonce.llm.sourced_points import evidence_for
from sayonce.text.document import Document
from sayonce.text.footnotes import without_footnotes
from sayonce.text.sentences import CODE, without
from sayonce.text.tells import SOURCE_TALK

_NUMBERED_REFERENCE = re.compile(rf"{CODE}|(?P<reference>(?:(?<=[.,;])| )\[\d+\](?![(:]))")


def passages_for(desk: Desk, section: Section, points: Iterable[str]) -> list[Passage]:
    """Those that the plan attaches. A point that a person has added finds its own."""
    if (grounds := desk.grounds) is None:
        return []
    attached = (
        grounds.passages(section.evidence.get(point, ())) or evidence_for(desk, grounds, point)
        for point in points
    )
    return desk.fitting(passage for passages in attached for passage in passages)


def unused_passages(desk: Desk, plan: Plan, number: int) -> list[Passage]:
    """The section's own that no point rests on. Sections are numbered from 1."""
    used = {key for section in plan.sections for ids in section.evidence.values() for key in ids}
    hand = desk.grounds.themes.deal(plan.headings)[number - 1] if desk.grounds else []
    return [passage for passage in hand if passage.id not in used]


def within_evidence(desk: Desk, section: Section) -> Section:
    """Asked for more words than its points are good for, a model makes the rest up."""
    if not (desk.grounds and desk.grounds.binding):
        return section
    return section.but(words=min(section.words, 2 * paragraph_words(desk) * len(section.points)))


def is_made_up(desk: Desk, sentence: str) -> bool:
    """A figure or name that the editor would cut, and so no reason to prefer a sample."""
    if not (desk.grounds and desk.sourced_only and desk.grounds.support.specifics(sentence).first):
        return False
    return not desk.grounds.support.weigh(sentence).supported


def read_draft(desk: Desk, reply: Reply, footnotes: Collection[str] = (), within: str = "") -> str:
    """`read_prose`, with calculations filled in, and no citation but the given `footnotes`."""
    text = read_prose(reply, desk.brief.language, within)
    if desk.grounds is None:
        return text
    document = Document.parse(
        desk.grounds.worked_out(without_footnotes(text, footnotes)), desk.brief.language
    )
    blocks = []
    for block in document.blocks:
        if block.is_prose:
            sentences = document.split(block)
            talk = {s for s in sentences if desk.gateway.small and SOURCE_TALK.search(s)}
            text = " ".join(without(sentences, talk)) if talk else block.text
            text = _NUMBERED_REFERENCE.sub(lambda m: "" if m["reference"] else m[0], text)
            block = replace(block, text=text)
        blocks += [block] if block.text else []
    return read_prose(Reply(text=document.with_blocks(blocks).source), desk.brief.language, within)
