"""Draws the games and the packages in docs/images/. Run it after changing a drawing or an import contract."""

import tomllib
from pathlib import Path

from PIL import Image

from frog_envs.drawing import svg
from frog_envs.drawing.raster import rasterise
from frog_play.samples import sample_picture

FOLDER = Path(__file__).with_name("images")
SEEDS = {"flip_over_frog": 2, "mosquito_race": 5}  # positions that show most of what there is to see
INK, PAPER, PACKAGE, FLOOR = "#1d3325", "#ffffff", "#2f7d4f", "#e3f1e6"
COLUMN, GAP, LINE, PADDING = 176, 30, 16, 6


def packages_picture() -> str:
    """A column for each package and a box for each floor, from the contracts that `make lint` checks."""
    project = tomllib.loads((FOLDER.parents[1] / "pyproject.toml").read_text(encoding="utf-8"))
    contracts = [each for each in project["tool"]["importlinter"]["contracts"] if each["type"] == "layers"]
    floors = {each["containers"][0]: each["layers"] for each in contracts if "containers" in each}
    packages = next(each["layers"] for each in contracts if "containers" not in each)
    parts, height = [], 0
    for place, package in enumerate(packages):
        left, top = PADDING + place * (COLUMN + GAP), PADDING
        if place:
            parts.append(svg.line(f"M{left - GAP + 6} {top + 14}h{GAP - 12}m-6 -5l6 5l-6 5", INK, 2))
        for floor in (package, *floors.get(package, ())):
            names, (fill, ink) = floor.split(" | "), (PACKAGE, PAPER) if floor == package else (FLOOR, INK)
            parts.append(svg.rect(left, top, COLUMN, LINE * len(names) + 2 * PADDING, fill, rx=5))
            for row, name in enumerate(names):
                parts.append(svg.text(left + COLUMN / 2, top + PADDING + LINE * (row + 0.5), name, 13, ink))
            top += LINE * len(names) + 3 * PADDING
        height = max(height, top)
    width = len(packages) * (COLUMN + GAP) - GAP + 2 * PADDING
    return svg.document(width, height, "The packages", svg.rect(0, 0, width, height, PAPER), *parts)


def main() -> None:
    (FOLDER / "packages.svg").write_text(packages_picture(), encoding="utf-8")
    pictures = {name: rasterise(sample_picture(name, seed)) for name, seed in SEEDS.items()}
    width, height = next(iter(pictures.values())).size
    both = Image.new("RGB", (width * len(pictures), height))
    for place, picture in enumerate(pictures.values()):
        both.paste(picture, (place * width, 0))
    FOLDER.mkdir(exist_ok=True)
    for name, picture in (pictures | {"games": both}).items():
        picture.save(FOLDER / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
