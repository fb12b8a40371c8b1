"""Turns a drawing into pixels."""

import importlib.util
import io
from functools import cache
from pathlib import Path

import resvg_py
from PIL import Image


def rasterise(drawing: str, zoom: int = 1) -> Image.Image:
    """An RGB image, which is the same whatever fonts the system has."""
    png = resvg_py.svg_to_bytes(svg_string=drawing, zoom=zoom, skip_system_fonts=True, font_files=[_font()])
    return Image.open(io.BytesIO(bytes(png))).convert("RGB")


@cache
def _font() -> str:
    """The font that comes with Matplotlib, found without the cost of importing it."""
    spec = importlib.util.find_spec("matplotlib")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("pictures take their font from matplotlib", name="matplotlib")
    return str(Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / "DejaVuSans-Bold.ttf")
