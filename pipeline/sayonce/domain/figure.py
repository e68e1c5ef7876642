"""An article's figures: as planned, as ordered from the GPU, and as made."""

from typing import Literal

from sayonce.domain.value import Value

COVER = "cover"
MAX_ALT = 150

Kind = Literal["picture", "steps", "comparison", "chart", "points"]
"""Only a picture is diffused, since a diffusion model garbles words and numbers."""


class Figure(Value):
    """What the plan wants beside one section."""

    kind: Kind = "picture"
    purpose: str = ""
    """What it shows the reader: a picture's caption, or a drawn figure's title."""
    prompt: str = ""
    """For a picture, the scene."""


class ArtDirection(Value):
    style: str
    """Added to every prompt, so that the pictures look like a set."""
    cover: str
    """The cover's scene."""


class Row(Value):
    """One step, point, bar or line of a comparison."""

    label: str
    cells: tuple[str, ...] = ()
    """A bar's amount as the text gives it, or what each side of a comparison has."""


class Diagram(Value):
    """All that a drawn figure says."""

    kind: Kind
    title: str
    rows: tuple[Row, ...]
    sides: tuple[str, ...] = ()
    """The names of the things compared."""


class Order(Value):
    """One picture to diffuse."""

    prompt: str
    seed: int


class Painting(Value):
    model_config = Value.model_config | {"ser_json_bytes": "base64", "val_json_bytes": "base64"}

    webp: bytes
    seed: int
    """The order's, or a later one if that gave a blank picture."""
    model: str
    seen: str
    """What the vision model sees in it, in English. Empty if that model failed."""
    fault: str = ""


class MadeFigure(Value):
    """What run.json says of a figure."""

    name: str
    """COVER, or its number."""
    section: int
    file: str = ""
    """Empty if there is nothing to show."""
    kind: Kind | Literal["cover"]
    model: str = ""
    """Empty if it is drawn."""
    seed: int | None = None
    fault: str = ""
    """Why it is not what the plan asked for."""

    @property
    def label(self) -> str:
        return "Cover" if self.name == COVER else f"Figure {self.name}"
