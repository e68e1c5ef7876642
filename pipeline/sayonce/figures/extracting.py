"""What a drawn figure says. It is taken from its section, and may say nothing that is not there."""

import logging
import re
from functools import partial

from sayonce.domain.figure import Diagram, Kind, Row
from sayonce.errors import CapError, SayonceError
from sayonce.figures.grounds import (
    FEWEST_ROWS,
    MOST_ROWS,
    keeps_house_terms,
    passages_of,
    supported,
)
from sayonce.figures.illustration import Slot
from sayonce.llm.backend import Reply
from sayonce.llm.desk import Desk
from sayonce.llm.gateway import Shape, UnusableReplyError
from sayonce.llm.replies import read_list
from sayonce.text.document import Part
from sayonce.text.words import capitalised, plain

log = logging.getLogger(__name__)

_MOST_SIDES = 3
_SAME_ROW = 0.72
_TABLE_RULE = re.compile(r"[\s|:-]*")


async def extract_diagram(desk: Desk, step: str, slot: Slot, part: Part) -> Diagram | None:
    """Of the planned kind if the section bears one out, and otherwise its key points."""
    try:
        asked = await _ask_for(desk, step, slot, part)
    except CapError:
        raise
    except SayonceError as error:  # the server's trouble is no reason to go without
        log.warning("The section's own sentences stand in for a figure's words. %s", error)
        asked = None
    return asked or _own_sentences(slot, part, desk)


async def _ask_for(desk: Desk, step: str, slot: Slot, part: Part) -> Diagram | None:
    figure = slot.figure
    # In characters, since in some scripts each is a token.
    text = "\n\n".join(passages_of(part))[: desk.gateway.context_tokens // 2]
    # A small model fills a table's cells with whatever words are near.
    possible = ("steps",) if desk.gateway.small else ("steps", "comparison", "chart")
    kinds: list[Kind] = [figure.kind, "points"] if figure.kind in possible else ["points"]
    for kind in kinds:
        blank = Diagram(kind=kind, title=(title := _title(slot, kind)), rows=())
        rows = MOST_ROWS[kind]
        is_list = kind in ("steps", "points")
        table = Shape(desk.tokens(20 * rows), temperature=0.3)
        if diagram := await desk.gateway.try_ask(
            f"{step}/{kind}",
            desk.gateway.user(
                f"figure_{kind}", brief=desk.brief, text=text, count=rows, title=title
            ),
            shape=desk.list_shape(rows, 12, 0.3) if is_list else table,
            read=partial(_read_diagram, blank=blank, part=part, desk=desk),
            attempts=2 if is_list else 1,
        ):
            return diagram
    return None


def confined_to(diagram: Diagram, slot: Slot, part: Part, desk: Desk) -> Diagram | None:
    """Without the rows whose grounds the editor has since cut from the section."""
    if diagram.title == slot.heading or not keeps_house_terms(diagram.title, desk.style):
        diagram = diagram.but(title=part.heading or slot.heading)
    return supported(diagram, part, desk) or _own_sentences(slot, part, desk)


def _read_diagram(reply: Reply, blank: Diagram, part: Part, desk: Desk) -> Diagram:
    if blank.kind in ("steps", "points"):
        labels = [capitalised(item).rstrip(".") for item in read_list(reply)]
        diagram = blank.but(rows=tuple(Row(label=label) for label in dict.fromkeys(labels)))
    else:
        diagram = _read_table(reply, blank)
    true = supported(diagram, part, desk)
    if true and desk.gateway.small:  # it fills a list up by saying things again
        distinct = desk.embedder.distinct([row.label for row in true.rows], _SAME_ROW)
        true = true.but(rows=tuple(row for row in true.rows if row.label in distinct))
    if true is None or len(true.rows) < FEWEST_ROWS:
        raise UnusableReplyError("too little of it is in the section")
    return true


def _read_table(reply: Reply, blank: Diagram) -> Diagram:
    lines = reply.text.splitlines()[: -1 if reply.cut_off else None]
    table = [
        [capitalised(plain(cell)) for cell in line.strip().strip("|").split("|")]
        for line in lines
        if "|" in line and not _TABLE_RULE.fullmatch(line)
    ]
    sides = table.pop(0)[1:] if table and blank.kind == "comparison" else []
    if blank.kind == "comparison" and not (2 <= len(sides) <= _MOST_SIDES and all(sides)):
        raise UnusableReplyError("it compared neither two things nor three")
    whole = [row for row in table if len(row) == 1 + (len(sides) or 1) and all(row)]
    rows = (Row(label=label, cells=tuple(cells)) for label, *cells in whole)
    return blank.but(rows=tuple(rows), sides=tuple(sides))


def _own_sentences(slot: Slot, part: Part, desk: Desk) -> Diagram | None:
    """Key points with no model's help: the shortest sentences that open a paragraph."""
    openings = list({s.block.id: s for s in reversed(part.sentences)}.values())[::-1]
    sentences = openings if len(openings) >= FEWEST_ROWS else part.sentences
    texts = [sentence.text for sentence in sentences if not sentence.text.endswith(":")]
    texts = [text for text in texts if keeps_house_terms(text, desk.style)]
    shortest = sorted(texts, key=len)[: MOST_ROWS["points"] - 1]
    rows = tuple(Row(label=text.rstrip(".")) for text in texts if text in shortest)
    if len(rows) < FEWEST_ROWS:
        return None
    return Diagram(kind="points", title=_title(slot, "points"), rows=rows)


def _title(slot: Slot, kind: Kind) -> str:
    """The purpose of a figure that cannot be had would be a false title for its stand-in."""
    return (slot.figure.purpose if kind == slot.figure.kind else slot.scope) or slot.heading
