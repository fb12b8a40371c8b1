"""The names of cells, tiles, moves and outcomes, in the order of their numbers."""

from typing import NamedTuple

from frog_envs.games.flip_over_frog.options import COLOURS, Direction, Options


class Piece(NamedTuple):
    """A tile in one rotation."""

    tile: int
    turns: int
    arrows: frozenset[Direction]


def cells(options: Options) -> list[str]:
    return [f"{column}{row + 1}" for row in range(options.size) for column in "abcdef"[: options.size]]


def tiles(options: Options) -> list[str]:
    frogs = [f"{colour}-{shape.name}" for colour in COLOURS[: options.colours] for shape in options.tiles]
    return [*frogs, "snake"]


def pieces(options: Options) -> list[Piece]:
    shapes = options.tiles * options.colours
    frogs = [
        Piece(tile, turns, arrows)
        for tile, shape in enumerate(shapes)
        for turns, arrows in enumerate(shape.rotations())
    ]
    return [*frogs, Piece(len(shapes), 0, frozenset())]


def moves(options: Options) -> list[str]:
    tile_names, cell_names = tiles(options), cells(options)
    placements = [
        f"{tile_names[piece.tile]} {cell}" + (f" r{piece.turns}" if piece.turns else "")
        for piece in pieces(options)
        for cell in cell_names
    ]
    return [*placements, "discard snake"]


def outcomes(options: Options) -> list[str]:
    colours = [f"colour {colour}" for colour in COLOURS[: options.colours]]
    return colours + [f"draw {tile}" for tile in tiles(options)]
