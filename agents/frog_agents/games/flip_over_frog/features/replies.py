"""Counts that look ahead: the margins after a rival's reply, and after the mover's answer to that.

A colour's *margin* is the mover's lead over it, and the own colour's is its score. The rival may reply with
any unseen tile, and the mover answers with one that it has kept. `reply_tensors` does the same with torch.
"""

from typing import Any

from frog_agents.inference.lanes import Lanes, count, greater, lesser, load, store, union, where
from frog_envs.engine import bits
from frog_envs.engine.compiler import compiled, compiled_apart
from frog_envs.engine.structs import Array
from frog_envs.games.flip_over_frog.position import Setup

REPLY_ROWS = 2  # of four counts each, which follow a colour's shapes
ENDGAME = 8  # tiles left; with more, these counts say little, and are left at 0
FAR = 999  # beyond any change

# The frogs that make a margin: the mover's face up and face down, then the other colour's.
Frogs = tuple[Lanes, Lanes, Lanes, Lanes]


@compiled
def frogs_of(after: Any, offset: int) -> Frogs:
    cells = -1 if offset else 0
    return (
        load(after.up[0]),
        load(after.down[0]),
        load(after.up[offset]) & cells,
        load(after.down[offset]) & cells,
    )


@compiled
def margin(frogs: Frogs) -> Lanes:
    return count(frogs[0]) - count(frogs[2])


@compiled
def turned(frogs: Frogs, flipped: int) -> Frogs:
    up, down, other_up, other_down = frogs
    own, other = (up ^ down) & flipped, (other_up ^ other_down) & flipped
    return up ^ own, down ^ own, other_up ^ other, other_down ^ other


@compiled
def change_by(frogs: Frogs, flipped: int) -> Lanes:
    return margin(turned(frogs, flipped)) - margin(frogs)


@compiled
def worth(colour: int, offset: int) -> int:
    """What a face-up frog of that colour adds to the margin over `offset`."""
    return 1 if colour == 0 else -int(colour == offset)


@compiled_apart
def answers(setup: Setup, after: Any, frogs: Frogs, free: Lanes, placed: int) -> tuple[Lanes, Lanes]:
    """The mover's best change if it leaves the frog just `placed` face up, and if it does not.

    That frog is not among `frogs`.
    """
    leaving = hiding = (free & 0) - FAR
    for shape in range(setup.shapes):
        for piece in range(setup.first_piece[shape], setup.first_piece[shape + 1]):
            cells = union(free)
            while cells:
                cell, cells = bits.lowest(cells), bits.without_lowest(cells)
                flipped = setup.reach[piece, cell]
                change = where(free & 1 << cell, change_by(frogs, flipped) + load(after.kept[shape]), -FAR)
                leaving = greater(leaving, change - FAR * (flipped & placed != 0))
                hiding = greater(hiding, change - FAR * (flipped & placed == 0))
    snakes = load(after.held[setup.snake])
    leaving = greater(leaving, where(snakes, frogs[2] != 0, -FAR))
    hiding = greater(hiding, where(snakes, 0 if placed else -FAR, -FAR))
    return where(greater(leaving, hiding) < -FAR // 2, 0, leaving), hiding  # with no answer, the game ends


@compiled
def tally(after: Any, replied: Lanes, answered: Lanes, unseen: Lanes) -> None:
    """Count the least changes that some unseen tiles can make."""
    tiles = where(replied < FAR // 2, unseen, 0)
    store(after.replies, load(after.replies) + tiles)
    for depth, change in enumerate((replied, answered)):
        store(after.least[depth], lesser(load(after.least[depth]), where(tiles, change, FAR)))
        store(after.total[depth], load(after.total[depth]) + change * tiles)


@compiled
def reply_with_frogs(setup: Setup, after: Any, offset: int, shape: int, free: Lanes) -> None:
    frogs, showing, covered = frogs_of(after, offset), load(after.showing), load(after.covered)
    replied = (free & 0) + FAR
    for colour in range(setup.colours):
        store(after.answered[colour], FAR)
    for piece in range(setup.first_piece[shape], setup.first_piece[shape + 1]):
        cells = union(free)
        while cells:
            cell, cells = bits.lowest(cells), bits.without_lowest(cells)
            flipped, is_legal = setup.reach[piece, cell], free & 1 << cell
            left = where(is_legal, ~(showing & ~flipped | covered & flipped | 1 << cell) & setup.board, 0)
            leaving, hiding = answers(setup, after, turned(frogs, flipped), left, 1 << cell)
            change = where(is_legal, change_by(frogs, flipped), FAR)
            replied = lesser(replied, change)
            for colour in range(setup.colours):
                both = change + greater(leaving + worth(colour, offset), hiding)
                store(after.answered[colour], lesser(load(after.answered[colour]), both))
    for colour in range(setup.colours):
        unseen = load(after.unseen[colour * setup.shapes + shape])
        tally(after, replied + worth(colour, offset), load(after.answered[colour]), unseen)


@compiled
def reply_with_snakes(setup: Setup, after: Any, offset: int, free: Lanes, edible: Lanes) -> None:
    (up, down, other_up, other_down), cells = frogs_of(after, offset), union(edible)
    replied = answered = (free & 0) + FAR
    while cells:
        eaten, cells = 1 << bits.lowest(cells), bits.without_lowest(cells)
        change = where(edible & eaten, count(other_up & eaten) - count(up & eaten), FAR)
        answer = answers(setup, after, (up & ~eaten, down, other_up & ~eaten, other_down), free | eaten, 0)[0]
        replied, answered = lesser(replied, change), lesser(answered, change + answer)
    tally(after, replied, answered, load(after.unseen[setup.snake]))


@compiled
def note_kept(setup: Setup, after: Any, offset: int) -> None:
    for shape in range(setup.shapes):
        store(after.kept[shape], -FAR)
        for colour in range(setup.colours):
            held = where(load(after.held[colour * setup.shapes + shape]), worth(colour, offset), -FAR)
            store(after.kept[shape], greater(load(after.kept[shape]), held))


@compiled_apart
def describe_replies(setup: Setup, after: Any, offset: int, rows: Array) -> None:
    """Fill a colour's two rows: one for the reply, and one for the answer.

    Each has the worst margin, its sign, and the mean over the unseen tiles. The first ends with the mover's
    best change now, and the second with how far the answer differs from that.
    """
    is_late, showing = load(after.tiles_left) < ENDGAME + 1, load(after.showing)
    frogs, free = frogs_of(after, offset), where(is_late, ~showing & setup.board, 0)
    note_kept(setup, after, offset)
    store(after.replies, 0)
    for depth in range(REPLY_ROWS):
        store(after.least[depth], FAR)
        store(after.total[depth], 0)
    for shape in range(setup.shapes):
        reply_with_frogs(setup, after, offset, shape, free)
    reply_with_snakes(
        setup, after, offset, free, where(is_late * load(after.unseen[setup.snake]), showing, 0)
    )
    lead = (margin(frogs) + load(after.edge)) * is_late * int(offset > 0)
    now, replies = answers(setup, after, frogs, free, 0)[0] * is_late, load(after.replies)
    least = where(replies, load(after.least[0]), 0), where(replies, load(after.least[1]), 0)
    for depth in range(REPLY_ROWS):
        worst, tiles = lead + least[depth], greater(replies, 1)
        store(rows[depth, 0], worst)
        store(rows[depth, 1], lesser(greater(worst, -1), 1))
        store(rows[depth, 2], (lead * tiles + load(after.total[depth])) / tiles)
    store(rows[0, 3], now)
    store(rows[1, 3], least[1] - least[0] - now)
