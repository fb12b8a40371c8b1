"""The table as text."""

from frog_envs.engine import bits
from frog_envs.engine.structs import OVER
from frog_envs.games.flip_over_frog import names
from frog_envs.games.flip_over_frog.options import COLOURS, Options
from frog_envs.games.flip_over_frog.position import NO_COLOUR, Position


def describe(options: Options, position: Position, seat: int | None) -> str:
    """What `seat` may know, or everything if it is None."""
    remembers = options.memory or seat is None
    lines = ["    " + "   ".join("abcdef"[: options.size])]
    for row in range(options.size):
        cells = (_cell(position, row * options.size + column, remembers) for column in range(options.size))
        lines.append(f"{row + 1}   " + "  ".join(cells).rstrip())
    lines.append("capital: face up; small: face down" if remembers else "capital: face up; ?: face down")
    lines += [_seat(options, position, other, seat) for other in range(options.players)]
    lines.append(f"pile: {position.pile_size}   rematches left: {position.rematches_left}")
    return "\n".join(lines)


def _cell(position: Position, cell: int, remembers: bool) -> str:
    up, down = ".", " "
    for colour, name in enumerate(COLOURS):
        if bits.count(position.up[colour] & 1 << cell):
            up = name[0].upper()
        if bits.count(position.down[colour] & 1 << cell):
            down = name[0] if remembers else "?"
    return up + down


def _seat(options: Options, position: Position, seat: int, viewer: int | None) -> str:
    is_open = viewer in (None, seat)
    colour = position.colour[seat]
    backs = "?"
    if colour != NO_COLOUR and (is_open or position.player == OVER):
        backs = f"{COLOURS[colour]} ({bits.count(position.up[colour])} face up)"
    held = [name for tile, name in enumerate(names.tiles(options)) for _ in range(position.hands[seat, tile])]
    hand = ", ".join(held if is_open else "?" * len(held)) or "nothing"
    frogs = options.head_start_of(seat, position.rematches_left)
    ahead = f", has a head start of {frogs}" if frogs else ""
    return f"{'>' if position.player == seat else ' '} player_{seat} backs {backs}{ahead}, holds {hand}"
