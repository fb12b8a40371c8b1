"""The rules in words, true of the options in force."""

from frog_envs.games.flip_over_frog import names
from frog_envs.games.flip_over_frog.options import COLOURS, DIRECTIONS, Direction, Options, Shape
from frog_envs.wording import counted, listed

_POINTS = dict(
    zip(
        DIRECTIONS,
        ("up", "up-right", "right", "down-right", "down", "down-left", "left", "up-left"),
        strict=True,
    )
)


def paragraphs(options: Options) -> list[str]:
    cells, snakes = names.cells(options), options.snakes > 0
    return [
        f"Each of the {options.players} players secretly backs a different colour, out of "
        f"{listed(COLOURS[: options.colours])}. Whoever has the most frogs of their colour face up at the "
        "end wins. A colour that nobody backs does not compete." + _head_start(options),
        f"The board is {options.size} by {options.size} cells, from {cells[0]} at the top left to "
        f"{cells[-1]} at the bottom right: the letter is the column. "
        f"You hold {counted(options.hand, 'secret tile')}. On your turn you use one, and then draw one if "
        "the pile has any.",
        "A frog goes face up on a cell with no face-up frog: an empty one, or on top of a face-down tile. "
        "Each of its arrows then flips the next cell in that direction: a lone tile turns over, and a stack "
        f"of two shows its other frog. Flips do not chain. The move is written as in {_example(options)}.",
        " ".join(_shape(shape) for shape in options.tiles),
        *([_snakes(options.snakes)] if snakes else []),
        "The game ends when the next player cannot move: their hand is empty, or every cell shows a frog"
        + (" and they hold no snake. " if snakes else ". ")
        + _ties(options.rematches),
        "The table shows the colour of each face-down tile, as a perfect memory would."
        if options.memory
        else "The table does not show what lies face down: you must remember it.",
    ]


def _head_start(options: Options) -> str:
    frogs, unless = counted(options.head_start, "frog"), ", except in a rematch" if options.rematches else ""
    told = f" The first player has a head start, and counts {frogs} more than are face up{unless}."
    return told if options.head_start else ""


def _example(options: Options) -> str:
    plain = f'"{names.tiles(options)[0]} b2"'
    turning = next((shape for shape in options.tiles if len(shape.rotations()) > 1), None)
    if turning is None:
        return plain
    return f'{plain}, or "{COLOURS[0]}-{turning.name} b2 r1" for a tile given one quarter turn clockwise'


def _shape(shape: Shape) -> str:
    plain, *turned = map(_arrows, shape.rotations())
    others = "".join(f"; as r{turns}, {arrows}" for turns, arrows in enumerate(turned, 1))
    return f"Each colour has {counted(shape.count, f'{shape.name} frog')}, pointing {plain}{others}."


def _arrows(arrows: frozenset[Direction]) -> str:
    return listed([words for direction, words in _POINTS.items() if direction in arrows])


def _snakes(count: int) -> str:
    return (
        f"The tiles also include {counted(count, 'snake')}. A snake removes one face-up frog of any colour, "
        'as in "snake b2", and leaves the game with it; a tile under the frog stays face down. If you '
        'hold only snakes and no frog is face up, you must "discard snake".'
    )


def _ties(rematches: int) -> str:
    if not rematches:
        return "Players who tie for the lead share the win."
    times = "once" if rematches == 1 else f"{rematches} times"
    return (
        f"After a tie for the lead, everyone plays again from the start with new colours, at most {times}. "
        "After that, the tied players share the win."
    )
