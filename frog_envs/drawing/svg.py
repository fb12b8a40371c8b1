"""Writes SVG. It uses no ids or style sheets, so any number of drawings can share a page."""

from html import escape

from frog_envs.printing import printable

FONTS = "ui-rounded, system-ui, DejaVu Sans, sans-serif"

Value = str | float | None


def element(name: str, /, *children: str, **attributes: Value) -> str:
    """`children` are markup. An attribute's underscores become hyphens, and one that is None is left out."""
    written = "".join(
        f' {key.replace("_", "-")}="{escape(value) if isinstance(value, str) else f"{value:.5g}"}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>{''.join(children)}</{name}>"


def document(width: int, height: int, title: str, *children: str) -> str:
    return element(
        "svg",
        *children,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width} {height}",
        width=width,
        height=height,
        role="img",
        aria_label=title,
        font_family=FONTS,
        stroke_linecap="round",
        stroke_linejoin="round",
    )


def group(*children: str, **attributes: Value) -> str:
    return element("g", *children, **attributes)


def at(x: float, y: float, *children: str, scale: float = 1, turn: float = 0, **attributes: Value) -> str:
    """The children with their origin at (x, y), scaled, and turned clockwise by `turn` degrees."""
    transform = f"translate({x:.1f} {y:.1f})" + (f" scale({scale:.3g})" if scale != 1 else "")
    return group(*children, transform=transform + (f" rotate({turn:.0f})" if turn else ""), **attributes)


def mirrored(*children: str) -> str:
    """The children and their reflection in the vertical axis."""
    return "".join(children) + group(*children, transform="scale(-1 1)")


def rect(x: float, y: float, width: float, height: float, fill: str, **attributes: Value) -> str:
    return element("rect", x=x, y=y, width=width, height=height, fill=fill, **attributes)


def slab(width: float, height: float, fill: str, rx: float, **attributes: Value) -> str:
    """A rounded rectangle about the origin."""
    return rect(-width / 2, -height / 2, width, height, fill, rx=rx, **attributes)


def circle(x: float, y: float, radius: float, fill: str, **attributes: Value) -> str:
    return element("circle", cx=x, cy=y, r=radius, fill=fill, **attributes)


def ellipse(x: float, y: float, rx: float, ry: float, fill: str, **attributes: Value) -> str:
    return element("ellipse", cx=x, cy=y, rx=rx, ry=ry, fill=fill, **attributes)


def shape(outline: str, fill: str, **attributes: Value) -> str:
    return element("path", d=outline, fill=fill, **attributes)


def line(course: str, colour: str, width: float, **attributes: Value) -> str:
    return shape(course, "none", stroke=colour, stroke_width=width, **attributes)


def text(x: float, y: float, words: object, size: float, fill: str, anchor: str = "middle") -> str:
    """Bold words, centred on the height `y`."""
    return element(
        "text",
        escape(printable(str(words))),
        x=x,
        y=y + 0.36 * size,
        font_size=size,
        font_weight="bold",
        fill=fill,
        text_anchor=anchor,
    )
