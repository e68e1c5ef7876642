"""Steps, key points, comparisons and charts. Each grows as tall as its text needs."""

from collections.abc import Callable, Iterator, Sequence

from PIL import Image

from sayonce.domain.figure import MAX_ALT, Diagram, Kind
from sayonce.figures.amounts import amount_in
from sayonce.figures.drawing.lettering import shorten
from sayonce.figures.drawing.look import Look
from sayonce.figures.drawing.sheet import MARGIN, WIDTH, Sheet
from sayonce.figures.drawing.typeface import DISPLAY
from sayonce.figures.drawing.typesetting import Setting

_INNER = WIDTH - 2 * MARGIN
_MARK = 84
_INDENT = _MARK + 44
_PADDING = 26


def draw_diagram(diagram: Diagram, look: Look, seed: int) -> tuple[Image.Image, str]:
    """The figure and its alt text."""
    sheet = Sheet(diagram.title, look, seed)
    _LAYOUTS[diagram.kind](sheet, diagram, look.language)
    return sheet.finished(), _describe(diagram)


def _steps(sheet: Sheet, diagram: Diagram, language: str) -> None:
    colour, middles = sheet.accents[0], []
    for label, middle in _labelled_rows(sheet, diagram):
        sheet.write(label, MARGIN + _INDENT, middle)
        middles.append(middle)
    centre = MARGIN + _MARK / 2
    sheet.fill(centre - 3, middles[0], 6, middles[-1] - middles[0], colour)
    for number, middle in enumerate(middles, 1):
        sheet.fill(MARGIN, middle - _MARK / 2, _MARK, _MARK, colour, radius=_MARK // 2)
        numeral = sheet.set(str(number), _MARK, face=DISPLAY)
        sheet.write(numeral, centre, middle, sheet.ink_on(colour), "m")


def _points(sheet: Sheet, diagram: Diagram, language: str) -> None:
    for number, (label, middle) in enumerate(_labelled_rows(sheet, diagram)):
        if number:
            sheet.fill(MARGIN + _INDENT, sheet.top, _INNER - _INDENT, 2, sheet.rule)
        sheet.tile(number, MARGIN, middle - _MARK / 2, _MARK)
        sheet.write(label, MARGIN + _INDENT, middle)


def _comparison(sheet: Sheet, diagram: Diagram, language: str) -> None:
    gap, count = 20, len(diagram.sides)
    width = (_INNER - gap * (count - 1)) // count
    lefts = [MARGIN + side * (width + gap) for side in range(count)]
    names = [sheet.set(side, width - 2 * _PADDING, face=DISPLAY) for side in diagram.sides]
    sheet.top += _PADDING
    height = _tallest(names) + 2 * _PADDING + 12
    for side, (left, name) in enumerate(zip(lefts, names, strict=True)):
        colour = sheet.accents[side % len(sheet.accents)]
        sheet.fill(left, sheet.top, width, height, colour, radius=12)
        sheet.write(name, left + _PADDING, sheet.top + height / 2, sheet.ink_on(colour))
    sheet.top += height
    for number, row in enumerate(diagram.rows):
        if number:
            sheet.fill(MARGIN, sheet.top, _INNER, 2, sheet.rule)
        aspect = sheet.set(row.label, _INNER - 2 * _PADDING, 36, DISPLAY)
        sheet.top += 34
        _write_below(sheet, aspect, MARGIN + _PADDING, sheet.muted)
        sheet.top += _tallest([aspect]) + 30
        cells = [sheet.set(cell, width - 2 * _PADDING) for cell in row.cells]
        for left, cell in zip(lefts, cells, strict=True):
            _write_below(sheet, cell, left + _PADDING)
        sheet.top += _tallest(cells) + 38


def _chart(sheet: Sheet, diagram: Diagram, language: str) -> None:
    thickness, longest = 56, _INNER * 0.75
    values = [amount.value for row in diagram.rows if (amount := amount_in(row.cells[0], language))]
    for row, value in zip(diagram.rows, values, strict=True):
        label = sheet.set(row.label, _INNER, 40)
        sheet.top += _PADDING
        _write_below(sheet, label, MARGIN)
        sheet.top += _tallest([label]) + 22
        length = max(4, longest * value / max(values))  # from zero, so that lengths tell the truth
        sheet.fill(MARGIN, sheet.top, length, thickness, sheet.accents[0])
        figure = sheet.set(row.cells[0], round(_INNER - length - _PADDING), face=DISPLAY)
        sheet.write(figure, MARGIN + length + _PADDING, sheet.top + thickness / 2)
        sheet.top += thickness + 18
    sheet.top += 12


_LAYOUTS: dict[Kind, Callable[[Sheet, Diagram, str], None]] = {
    "steps": _steps,
    "points": _points,
    "comparison": _comparison,
    "chart": _chart,
}


def _labelled_rows(sheet: Sheet, diagram: Diagram) -> Iterator[tuple[Setting, float]]:
    """Each row's label and the height of its middle. The sheet moves on after each."""
    for row in diagram.rows:
        label = sheet.set(row.label, _INNER - _INDENT)
        height = max(_MARK, _tallest([label]) + 12) + 2 * _PADDING
        yield label, sheet.top + height / 2
        sheet.top += height


def _write_below(sheet: Sheet, setting: Setting, x: float, ink: str = "") -> None:
    sheet.write(setting, x, sheet.top + setting.height / 2, ink)


def _tallest(settings: Sequence[Setting]) -> int:
    return round(max(setting.height for setting in settings))


def _describe(diagram: Diagram) -> str:
    """In the figure's own words, and so in its language: as many whole rows as fit."""
    if diagram.kind == "comparison":
        opening = f"{diagram.title} ({' / '.join(diagram.sides)}): "
        rows = [f"{row.label}, {' / '.join(row.cells)}" for row in diagram.rows]
    else:
        opening = f"{diagram.title}: "
        rows = [", ".join([row.label.rstrip("."), *row.cells]) for row in diagram.rows]
    if diagram.kind == "steps":
        rows = [f"{number}) {row}" for number, row in enumerate(rows, 1)]
    for count in range(len(rows), 0, -1):
        alt = opening + "; ".join(rows[:count]) + ("." if count == len(rows) else "…")
        if len(alt) <= MAX_ALT:
            return alt
    return shorten(opening + rows[0], MAX_ALT)
