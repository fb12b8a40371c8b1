"""Draws docs/images/: each game, and both side by side. Run it after changing a drawing."""

from pathlib import Path

from PIL import Image

from frog_envs.drawing.raster import rasterise
from frog_play.samples import sample_picture

FOLDER = Path(__file__).with_name("images")
SEEDS = {"flip_over_frog": 2, "mosquito_race": 5}  # positions that show most of what there is to see


def main() -> None:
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
