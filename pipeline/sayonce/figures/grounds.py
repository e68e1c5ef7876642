"""Holds a drawn figure to what its section says."""

from itertools import chain

from sayonce.domain.figure import Diagram, Kind, Row
from sayonce.figures.amounts import NUMBER, amount_in
from sayonce.llm.desk import Desk
from sayonce.settings import HouseStyle
from sayonce.text.document import Part
from sayonce.text.words import count_words, plain, share_mentioned, term_pattern

FEWEST_ROWS = 2
MOST_ROWS: dict[Kind, int] = {"steps": 6, "points": 4, "comparison": 4, "chart": 6}
_LONGEST_WORDS = 24
_SUPPORTED = 0.6
_COPIED = 0.85


def supported(diagram: Diagram, part: Part, desk: Desk) -> Diagram | None:
    """With only the rows that the section bears out. None if they make no figure."""
    passages, language = passages_of(part), desk.brief.language
    # A small model joins halves of two sentences into what neither says.
    sources = [s.text for s in part.sentences] if desk.gateway.small else passages
    share = _COPIED if desk.gateway.small else _SUPPORTED
    # What is said of one option must not end up under another.
    sides = [" ".join(p for p in passages if _has(p, side)) for side in diagram.sides]

    def holds(row: Row) -> bool:
        if max(map(count_words, (row.label, *row.cells))) > _LONGEST_WORDS:
            return False
        if not keeps_house_terms("; ".join([row.label, *row.cells]), desk.style):
            return False
        if diagram.kind == "chart":
            return _is_stated(row, part, language)
        if sides:
            return all(map(_has, sides, row.cells))
        return any(_has(source, row.label, share) for source in sources)

    rows = tuple(filter(holds, diagram.rows))[: MOST_ROWS[diagram.kind]]
    if len(rows) < FEWEST_ROWS:
        return None
    if diagram.kind == "chart":
        amounts = [amount for row in rows if (amount := amount_in(row.cells[0], language))]
        if len({amount.unit for amount in amounts}) > 1 or not max(amounts).value:
            return None
    return diagram.but(rows=rows)


def keeps_house_terms(text: str, style: HouseStyle) -> bool:
    """The editor cannot correct words that have become pixels."""
    for better in filter(str.strip, style.preferred.values()):
        text = text.replace(better, "")  # it may contain the worse term
    terms = filter(str.strip, [*style.banned, *style.preferred])
    return not any(term_pattern(term).search(text) for term in terms)


def passages_of(part: Part) -> list[str]:
    kept = (block for block in part.blocks if block.kind not in ("heading", "figure"))
    return [plain(block.text) if block.is_prose else block.text for block in kept]


def _has(text: str, phrase: str, share: float = _SUPPORTED) -> bool:
    """Most of its words, and all of its numbers."""
    numbers = set(NUMBER.findall(phrase))
    return share_mentioned(phrase, text) >= share and numbers <= set(NUMBER.findall(text))


def _is_stated(bar: Row, part: Part, language: str) -> bool:
    """One sentence or line of a table has both the bar's name and its number."""
    tables = (block.text.splitlines() for block in part.blocks if block.kind == "other")
    statements = [*(sentence.text for sentence in part.sentences), *chain(*tables)]
    return amount_in(bar.cells[0], language) is not None and any(
        NUMBER.findall(bar.cells[0])[0] in NUMBER.findall(statement) and _has(statement, bar.label)
        for statement in statements
    )
