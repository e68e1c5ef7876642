"""What a drawn figure says. It is taken from its section, and may say nothing that is not there."""

import logging
import re
from functools import partial
from itertools import chain

from sayonce.domain.figure import Diagram, Kind, Row
from sayonce.errors import CapError, SayonceError
from sayonce.figures.amounts import NUMBER, amount_in
from sayonce.figures.illustration import Slot
from sayonce.llm.backend import Reply
from sayonce.llm.desk import Desk
from sayonce.llm.gateway import Shape, UnusableReplyError
from sayonce.llm.replies import read_list
from sayonce.text.document import Part
from sayonce.text.words import capitalised, count_words, plain, share_mentioned

log = logging.getLogger(__name__)

_FEWEST_ROWS = 2
_MOST_ROWS: dict[Kind, int] = {"steps": 6, "points": 4, "comparison": 4, "chart": 6}
_MOST_SIDES = 3
_LONGEST_WORDS = 24
_SUPPORTED = 0.6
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
    return asked or _own_sentences(slot, part)


async def _ask_for(desk: Desk, step: str, slot: Slot, part: Part) -> Diagram | None:
    figure, language = slot.figure, desk.brief.language
    text = _text_of(part)[: desk.gateway.context_tokens // 2]  # a token is a character at worst
    kinds: list[Kind] = (
        ["points"] if figure.kind in ("picture", "points") else [figure.kind, "points"]
    )
    for kind in kinds:
        blank = Diagram(kind=kind, title=(title := _title(slot, kind)), rows=())
        rows = _MOST_ROWS[kind]
        is_list = kind in ("steps", "points")
        if diagram := await desk.gateway.try_ask(
            f"{step}/{kind}",
            desk.gateway.user(
                f"figure_{kind}", brief=desk.brief, text=text, count=rows, title=title
            ),
            shape=desk.list_shape(rows, 12, 0.3) if is_list else Shape(desk.tokens(16 * rows), 0.3),
            read=partial(_read_diagram, blank=blank, part=part, language=language),
            attempts=2 if is_list else 1,
        ):
            return diagram
    return None


def confined_to(diagram: Diagram, slot: Slot, part: Part, language: str) -> Diagram | None:
    """Without the rows whose grounds the editor has since cut from the section."""
    return _supported(diagram, part, language) or _own_sentences(slot, part)


def _read_diagram(reply: Reply, blank: Diagram, part: Part, language: str) -> Diagram:
    if blank.kind in ("steps", "points"):
        labels = dict.fromkeys(capitalised(item).rstrip(".") for item in read_list(reply))
        diagram = blank.but(rows=tuple(Row(label=label) for label in labels))
    else:
        diagram = _read_table(reply, blank)
    if (supported := _supported(diagram, part, language)) is None:
        raise UnusableReplyError("too little of it is in the section")
    return supported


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


def _supported(diagram: Diagram, part: Part, language: str) -> Diagram | None:
    text = f"{part.heading} {_text_of(part)}"
    numbers = set(NUMBER.findall(text))

    def is_in_text(phrase: str) -> bool:
        return (
            share_mentioned(phrase, text) >= _SUPPORTED and set(NUMBER.findall(phrase)) <= numbers
        )

    def holds(row: Row) -> bool:
        if max(map(count_words, (row.label, *row.cells))) > _LONGEST_WORDS:
            return False
        if diagram.kind == "chart":
            return _is_stated(row, part, language)
        return all(map(is_in_text, row.cells or [row.label]))

    rows = tuple(filter(holds, diagram.rows))[: _MOST_ROWS[diagram.kind]]
    if len(rows) < _FEWEST_ROWS or not all(map(is_in_text, diagram.sides)):
        return None
    if diagram.kind == "chart":
        amounts = [amount for row in rows if (amount := amount_in(row.cells[0], language))]
        if len({amount.unit for amount in amounts}) > 1 or not max(amounts).value:
            return None
    return diagram.but(rows=rows)


def _is_stated(bar: Row, part: Part, language: str) -> bool:
    """One sentence or line of a table has both the bar's name and its number."""
    tables = (block.text.splitlines() for block in part.blocks if block.kind == "other")
    statements = [*(sentence.text for sentence in part.sentences), *chain(*tables)]
    return amount_in(bar.cells[0], language) is not None and any(
        NUMBER.findall(bar.cells[0])[0] in NUMBER.findall(statement)
        and share_mentioned(bar.label, statement) >= _SUPPORTED
        for statement in statements
    )


def _own_sentences(slot: Slot, part: Part) -> Diagram | None:
    """Key points with no model's help: the shortest sentences that open a paragraph."""
    openings = list({s.block.id: s for s in reversed(part.sentences)}.values())[::-1]
    sentences = openings if len(openings) >= _FEWEST_ROWS else part.sentences
    texts = [sentence.text for sentence in sentences if not sentence.text.endswith(":")]
    shortest = sorted(texts, key=len)[: _MOST_ROWS["points"] - 1]
    rows = tuple(Row(label=text.rstrip(".")) for text in texts if text in shortest)
    if len(rows) < _FEWEST_ROWS:
        return None
    return Diagram(kind="points", title=_title(slot, "points"), rows=rows)


def _title(slot: Slot, kind: Kind) -> str:
    """The purpose of a figure that cannot be had would be a false title for its stand-in."""
    return (slot.figure.purpose if kind == slot.figure.kind else slot.scope) or slot.heading


def _text_of(part: Part) -> str:
    kept = (b for b in part.blocks if b.kind not in ("heading", "figure"))
    return "\n\n".join(plain(block.text) if block.is_prose else block.text for block in kept)
