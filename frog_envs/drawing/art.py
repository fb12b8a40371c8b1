"""The colours and figures that both games use. Each figure is drawn about the origin."""

from functools import cache
from typing import NamedTuple

from frog_envs.drawing.svg import at, circle, ellipse, group, line, mirrored, shape, text

INK = "#1d3237"
FAINT_INK = "#566b6c"
WHITE = "#ffffff"
CREAM = "#fffaf0"
GOLD = "#ffc531"
WATER = "#1f7480"
DEEP_WATER = "#175c69"
RIPPLE = "#57a9ad"
FOAM = "#dcf3ee"
LEAF = "#6cb761"
DARK_LEAF = "#2f7048"


class Paint(NamedTuple):
    """A colour, and the outline of the emblem that tells it apart without colour vision."""

    fill: str
    dark: str
    emblem: str


PAINTS = (
    Paint("#e8503f", "#8c2118", "M-12 0a12 12 0 1 0 24 0a12 12 0 1 0-24 0z"),
    Paint("#f7c62f", "#755400", "M0-17L15 10H-15z"),
    Paint("#3f8ae6", "#173f85", "M-10.5-10.5h21v21h-21z"),
    Paint("#4dbd74", "#155a33", "M0-15L15 0L0 15L-15 0z"),
    Paint("#b07be0", "#522580", "M0 17L15-10H-15z"),
    Paint("#f5923e", "#80400c", "M0-14L14-4L9 12H-9L-14-4z"),
    Paint("#4cc9d0", "#125e63", "M-7-12H7L14 0L7 12H-7L-14 0z"),
    Paint("#ef8fb8", "#852650", "M-8-11H8L15 11H-15z"),
)


def badge(paint: Paint, letter: object) -> str:
    """A colour's emblem with a letter or number on it, about 30 across."""
    return shape(paint.emblem, paint.dark, stroke=paint.dark, stroke_width=6) + (
        shape(paint.emblem, paint.fill, stroke=paint.fill, stroke_width=2)
        + text(0, 0.5, letter, 15, "#0d1719")
    )


@cache
def frog(paint: Paint, letter: str = "") -> str:
    """A frog from above, about 66 across, with its colour's emblem on its back if it has a letter."""
    legs = "M12 19Q30 4 27 16Q26 23 19 27L26 29M19 27l4 5M13-6Q22-4 24-12l4-3M24-12l-1-5"
    eye = circle(10, -22, 7.5, paint.fill, stroke=paint.dark, stroke_width=2) + (
        circle(10, -22.5, 4.8, WHITE) + circle(9.5, -23, 2.6, INK)
    )
    body = "M0-26C12-26 18-18 17-9C22 5 17 26 0 27C-17 26-22 5-17-9C-18-18-12-26 0-26z"
    emblem = shape(paint.emblem, WHITE, stroke=WHITE, stroke_width=2) + text(0, 0.5, letter, 16, paint.dark)
    spots = mirrored(circle(8, 5, 3, paint.dark), circle(4, 16, 2.4, paint.dark))
    return group(
        mirrored(line(legs, paint.dark, 8)),
        mirrored(line(legs, paint.fill, 4.4)),
        shape(body, paint.fill, stroke=paint.dark, stroke_width=2),
        mirrored(eye),
        line("M-7-13Q0-8 7-13", paint.dark, 1.8),
        at(0, 8.5, emblem, scale=0.88) if letter else group(spots, opacity=0.45),
    )


@cache
def lily_pad(fill: str = LEAF, edge: str = DARK_LEAF) -> str:
    """A leaf 60 across, with its notch at the top."""
    veins = "M0-6L-21-15M0-6L-24 6M0-6L-11 22M0-6L11 22M0-6L24 6M0-6L21-15"
    leaf = shape("M0-14L6-29.4A30 30 0 1 1-6-29.4z", fill, stroke=edge, stroke_width=2)
    return leaf + line(veins, edge, 1.2, opacity=0.3)


@cache
def flower() -> str:
    """A water lily, about 24 across."""
    petal = "M0 0Q-6.5-6 0-12.5Q6.5-6 0 0z"
    petals = (at(0, 0, shape(petal, "#ffe3ee"), turn=turn) for turn in range(0, 360, 60))
    return group(*petals, circle(0, 0, 3.6, GOLD), stroke="#b83f76", stroke_width=1.1)


@cache
def reeds() -> str:
    """Bulrushes that grow 90 up from the origin."""
    return group(
        shape("M-4 0Q-8-34-22-56Q-2-38 1 0zM4 0Q8-28 24-44Q12-24 9 0z", LEAF),
        line("M0 0Q0-50-6-92M4 0Q6-40 13-72", "#a5d283", 2.5),
        line("M-3-66L-5-84M10-54L12-66", "#a9713d", 8),
    )


def ripples(x: float, y: float, size: float) -> str:
    rings = (ellipse(x, y, size * part, size * part * 0.38, "none") for part in (0.45, 1))
    return group(*rings, stroke=RIPPLE, stroke_width=1.6, opacity=0.6)
