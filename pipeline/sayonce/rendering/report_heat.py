"""The repetition heat map: each section against itself and those before it."""

from typing import NamedTuple

from sayonce.domain.finding import Overlap


class Band(NamedTuple):
    name: str
    floor: float


# Sentences on one topic score about 0.45 whatever they say, so colour starts above that.
BANDS = (Band("ordinary", 0), Band("related", 0.55), Band("close", 0.65), Band("alike", 0.75))


class Cell(NamedTuple):
    similarity: float
    repeats: int

    @property
    def band(self) -> str:
        return next((b for b in reversed(BANDS) if self.similarity >= b.floor), BANDS[0]).name


class Row(NamedTuple):
    heading: str
    cells: tuple[Cell, ...]


class HeatMap(NamedTuple):
    rows: tuple[Row, ...]

    @property
    def repeats(self) -> int:
        return sum(cell.repeats for row in self.rows for cell in row.cells)


def heat_map(overlap: Overlap) -> HeatMap:
    sections = zip(overlap.headings, overlap.closest, overlap.repeats, strict=True)
    return HeatMap(
        tuple(
            Row(heading or "Introduction", tuple(map(Cell, closest[: index + 1], repeats)))
            for index, (heading, closest, repeats) in enumerate(sections)
        )
    )
