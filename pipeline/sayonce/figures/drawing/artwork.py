"""A mosaic of geometric tiles, every choice taken from a seeded generator."""

from collections.abc import Callable
from itertools import product
from random import Random
from typing import NamedTuple

from PIL import Image, ImageDraw

from sayonce.figures.drawing.palette import Palette, contrast_of

TILE = 210
# Pillow does not smooth shapes, so each tile is drawn large and scaled down.
_OVERSAMPLING = 4
_SIDE = _OVERSAMPLING * TILE
_HALF = _SIDE // 2
_FOURFOLD_CHANCE = 0.2

Pen = ImageDraw.ImageDraw
Motif = Callable[[Pen, str, str], None]
"""Draws on a tile, given a main and a second colour."""


def _quarter(pen: Pen, main: str, second: str) -> None:
    pen.circle((0, 0), _SIDE, main)
    pen.circle((0, 0), _HALF, second)


def _eye(pen: Pen, main: str, second: str) -> None:
    pen.circle((_HALF, _HALF), _HALF, main)
    pen.circle((_HALF, _HALF), _SIDE / 5, second)


def _bowls(pen: Pen, main: str, second: str) -> None:
    pen.pieslice((0, 0, _SIDE, _SIDE), 0, 180, second)
    pen.circle((_HALF, 0), _HALF, main)


def _rainbow(pen: Pen, main: str, second: str) -> None:
    for band in range(5):
        pen.circle((0, 0), _SIDE * (5 - band) / 5, second if band % 2 else main)


def _arch(pen: Pen, main: str, second: str) -> None:
    for radius, colour in ((_HALF, main), (_SIDE / 5, second)):
        pen.circle((_HALF, _HALF), radius, colour)
        pen.rectangle((_HALF - radius, _HALF, _HALF + radius, _SIDE), colour)


def _leaf(pen: Pen, main: str, second: str) -> None:
    whole = (0, 0, _SIDE, _SIDE)
    pen.rounded_rectangle(whole, _HALF - 2, main, corners=(True, False, True, False))
    heart = (0, _SIDE * 0.4, _SIDE * 0.6, _SIDE)
    pen.rounded_rectangle(heart, _SIDE * 0.3 - 2, second, corners=(True, False, True, False))


def _petals(pen: Pen, main: str, second: str) -> None:
    for x, y in ((0, 0), (_HALF, 0), (0, _HALF), (_HALF, _HALF)):
        falling = x == y
        corners = (not falling, falling, not falling, falling)
        box = (x, y, x + _HALF, y + _HALF)
        pen.rounded_rectangle(box, _HALF / 2 - 2, main if falling else second, corners=corners)


def _wedge(pen: Pen, main: str, second: str) -> None:
    pen.polygon([(0, 0), (_SIDE, 0), (0, _SIDE)], main)
    pen.pieslice((_SIDE / 4, _SIDE / 4, _SIDE * 3 / 4, _SIDE * 3 / 4), 135, 315, second)


def _peaks(pen: Pen, main: str, second: str) -> None:
    for top, colour in ((0, main), (_HALF, second)):
        pen.polygon([(_HALF, top), (_SIDE, top + _HALF), (0, top + _HALF)], colour)


def _diamond(pen: Pen, main: str, second: str) -> None:
    pen.regular_polygon((_HALF, _HALF, _HALF), 4, 45, main)
    pen.regular_polygon((_HALF, _HALF, _SIDE / 5), 4, 45, second)


def _sunset(pen: Pen, main: str, second: str) -> None:
    pen.pieslice((0, 0, _SIDE, _SIDE), 180, 360, main)
    for top in range(_HALF, _SIDE, _SIDE // 6):
        pen.rectangle((0, top, _SIDE, top + _SIDE / 12), second)


class Style(NamedTuple):
    """Motifs that look well together."""

    name: str
    motifs: tuple[Motif, ...]


STYLES = (
    Style("circles and arcs", (_quarter, _eye, _bowls, _rainbow)),
    Style("leaves and petals", (_leaf, _petals, _quarter, _bowls)),
    Style("triangles and diamonds", (_wedge, _peaks, _diamond)),
    Style("arches and suns", (_arch, _sunset, _rainbow, _eye)),
    Style("peaks and suns", (_peaks, _sunset, _quarter, _wedge)),
)


def draw_mosaic(size: tuple[int, int], style: Style, palette: Palette, dice: Random) -> Image.Image:
    """Tiles laid from the right, so that a partial column falls at the left edge."""
    width, height = size
    mosaic = Image.new("RGB", size)
    grounds: dict[tuple[int, int], str] = {}
    deck: list[Motif] = []
    for x in range(width - TILE, -TILE, -TILE):
        for y in range(0, height, TILE):
            # Dealt rather than rolled, so that every motif that the alt text names appears.
            deck = deck or dice.sample(style.motifs, len(style.motifs))
            neighbours = {grounds.get((x + TILE, y)), grounds.get((x, y - TILE))}
            ground = dice.choice([c for c in palette.accents if c not in neighbours])
            grounds[x, y] = ground
            mosaic.paste(draw_tile(deck.pop(), ground, palette, dice), (x, y))
    return mosaic


def draw_tile(motif: Motif, ground: str, palette: Palette, dice: Random) -> Image.Image:
    others = [colour for colour in (*palette.accents, palette.ground) if colour != ground]
    main = dice.choice(_standing_out(others, ground))
    others.remove(main)
    second = dice.choice(_standing_out(others, main, ground))
    large = Image.new("RGB", (_SIDE, _SIDE), ground)
    motif(ImageDraw.Draw(large), main, second)
    large = large.rotate(90 * dice.randrange(4))
    return _fourfold(large) if dice.random() < _FOURFOLD_CHANCE else large.reduce(_OVERSAMPLING)


def _standing_out(colours: list[str], *against: str) -> list[str]:
    """The two colours whose lightness is furthest from all of `against`."""

    def contrast(colour: str) -> int:
        return min(contrast_of(colour, other) for other in against)

    return sorted(colours, key=contrast)[-2:]


def _fourfold(large_tile: Image.Image) -> Image.Image:
    small = large_tile.reduce(2 * _OVERSAMPLING)
    tile = Image.new("RGB", (TILE, TILE))
    for x, y in product((0, small.width), repeat=2):
        tile.paste(small, (x, y))
    return tile
