"""The colours of a drawn cover."""

from typing import NamedTuple


class Palette(NamedTuple):
    ground: str
    ink: str
    accents: tuple[str, ...]
    name: str
    """The leading accents, as alt text calls them."""


PALETTES = (
    Palette("#12343b", "#fbf3e2", ("#f0704f", "#f4b942", "#2c7a78", "#f3e6cb"), "coral and teal"),
    Palette("#f7efe0", "#1d2433", ("#d9482b", "#21468b", "#f0b429", "#e9d9bb"), "red and blue"),
    Palette("#1b2147", "#f8f2e9", ("#f28f8a", "#4a62c9", "#f7c873", "#f3e8dc"), "pink and blue"),
    Palette("#1e3528", "#f6f1df", ("#e3b23c", "#4f7f52", "#b5cc8e", "#efe6cc"), "gold and green"),
    Palette("#fbece3", "#3b1a2c", ("#e4644b", "#5c2446", "#f4b09a", "#e9a23b"), "coral and plum"),
    Palette("#381a35", "#fdf0e6", ("#f59e4c", "#b83b5e", "#f3c4b5", "#6a2c5b"), "orange and plum"),
    Palette("#e9f0ec", "#10302f", ("#ee7b42", "#14595a", "#8fc1b5", "#f5d491"), "orange and teal"),
    Palette("#1c1d21", "#f5f1e8", ("#f2c230", "#e2553d", "#e9e3d5", "#454a54"), "yellow and red"),
    Palette("#f4efe4", "#2a2a1e", ("#bf5630", "#5d6b3a", "#dfb25b", "#e2d5b8"), "rust and olive"),
    Palette("#0f3a5f", "#f4f7f6", ("#f6c453", "#2f86b5", "#a5d5dc", "#f2ede1"), "yellow and blue"),
    Palette("#7d2a1f", "#fdf3e3", ("#f0b35b", "#d9663d", "#f6e3c5", "#35201f"), "amber and rust"),
    Palette("#efedf6", "#221c47", ("#5a48b5", "#f2a541", "#c0b6e8", "#221c47"), "violet and amber"),
)
