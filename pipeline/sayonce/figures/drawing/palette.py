"""The colours of drawn figures."""

from typing import NamedTuple, cast

from PIL import ImageColor

from sayonce.settings import Colours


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


def house_palette(colours: Colours) -> Palette:
    """A mosaic needs four colours, so a house with fewer gets tints of its own."""
    first = colours.accents[0]
    tints = (mixed(first, colours.ground, 0.6), colours.ink, mixed(first, colours.ink, 0.5))
    spares = (mixed(colours.ground, grey, 0.2) for grey in ("#000", "#555", "#aaa", "#fff"))
    named = (mixed(accent, accent, 0) for accent in (*colours.accents, *tints))
    ground = mixed(colours.ground, colours.ground, 0)
    accents = [accent for accent in dict.fromkeys([*named, *spares]) if accent != ground]
    count = max(4, len(colours.accents))
    return Palette(ground, colours.ink, tuple(accents[:count]), "several colours")


def mixed(colour: str, other: str, share_of_other: float) -> str:
    pairs = zip(ImageColor.getrgb(colour), ImageColor.getrgb(other), strict=True)
    return "#" + "".join(f"{round(a + (b - a) * share_of_other):02x}" for a, b in pairs)


def contrast_of(colour: str, other: str) -> int:
    """The difference in lightness, from 0 to 255."""
    first, second = (cast(int, ImageColor.getcolor(each, "L")) for each in (colour, other))
    return abs(first - second)
