"""Plausible positions, built from an observation alone. See `interface.Belief`."""

from frog_envs.engine import bits
from frog_envs.engine.compiler import compiled, compiled_apart
from frog_envs.engine.counts import get, hot
from frog_envs.engine.generator import Generator, below, pick
from frog_envs.engine.structs import NOBODY, Array
from frog_envs.games.flip_over_frog import rules
from frog_envs.games.flip_over_frog.observation import seen_tile, wrapped
from frog_envs.games.flip_over_frog.position import Phase, Position, Setup


@compiled_apart
def recall(setup: Setup, observation: Array, position: Position, generator: Generator) -> bool:
    at = setup.at
    seat, own = hot(observation, at.seat, setup.players), hot(observation, at.colour, setup.colours)
    if seat == NOBODY or own == NOBODY:
        return False
    rules.reshuffle(setup, position)
    position.player, position.phase, position.turn = seat, Phase.MOVE, seat
    position.colour[seat] = own
    position.rematches_left = get(setup, observation, at.rematches)
    position.pile_size = 0
    for tile in range(setup.snake + 1):
        held = get(setup, observation, at.hand + seen_tile(setup, own, tile))
        position.pile[tile] = position.unplayed[tile] = held + get(
            setup, observation, at.unseen + seen_tile(setup, own, tile)
        )
        position.pile_size += int(position.pile[tile])
        for _ in range(held):
            rules.take_from_pile(position, seat, tile)
    for offset in range(1, setup.players):
        other = wrapped(seat + offset, setup.players)
        position.hand_size[other] = get(setup, observation, at.hand_sizes + offset)
    for offset in range(setup.colours):
        recall_colour(setup, observation, position, offset, wrapped(own + offset, setup.colours))
    if not setup.memory:
        position.turned = cells_of(setup, observation, at.covered)  # kept here until they are dealt
    hidden = bits.count(position.turned)
    for other in range(setup.players):
        hidden += int(position.hand_size[other]) * (other != seat)
    spare = position.pile_size - hidden
    position.pile_size = get(setup, observation, at.pile)
    frogs_left = spare + hidden - int(position.pile[setup.snake])
    return (
        spare >= position.pile_size
        and frogs_left >= bits.count(position.turned)
        and can_move(setup, position)
    )


@compiled
def can_move(setup: Setup, position: Position) -> bool:
    has_room = rules.any_colour(position.up) != setup.board
    return position.hand_size[position.turn] > 0 and (
        has_room or position.hands[position.turn, setup.snake] > 0
    )


@compiled
def cells_of(setup: Setup, observation: Array, start: int) -> int:
    cells, plane = 0, observation[start:]
    for cell in range(setup.cells):
        cells |= int(plane[cell] > 0.5) << cell
    return cells


@compiled
def recall_colour(setup: Setup, observation: Array, position: Position, offset: int, colour: int) -> None:
    at = setup.at
    position.up[colour] = cells_of(setup, observation, at.face_up + offset * setup.cells)
    position.down[colour] = cells_of(setup, observation, at.face_down + offset * setup.cells)
    for seats_on in range(setup.players):
        other, index = wrapped(position.turn + seats_on, setup.players), seats_on * setup.colours + offset
        position.placed[other, colour] = get(setup, observation, at.placed + index)
        position.raised[other, colour] = get(setup, observation, at.raised + index)
        position.lowered[other, colour] = get(setup, observation, at.lowered + index)


@compiled_apart
def deal_secrets(setup: Setup, observation: Array, position: Position, generator: Generator) -> None:
    deal_colours(setup, position, generator)
    unseen, pile_size = 0, position.pile_size
    for tile in range(setup.snake + 1):
        unseen += int(position.pile[tile])
    covered, position.turned = position.turned, 0
    while covered:  # without memory, the face-down frogs are secrets too
        tile = pick(generator, position.pile, setup.snake, unseen - int(position.pile[setup.snake]))
        position.down[setup.colour_of[tile]] |= 1 << bits.lowest(covered)
        position.pile[tile] -= 1
        covered, unseen = bits.without_lowest(covered), unseen - 1
    for seat in range(setup.players):
        if seat != position.turn:
            size, position.hand_size[seat] = int(position.hand_size[seat]), 0
            for _ in range(size):
                rules.take_from_pile(position, seat, pick(generator, position.pile, setup.snake + 1, unseen))
                unseen -= 1
    for _ in range(unseen - pile_size):  # and so are the tiles that have left the game
        position.pile[pick(generator, position.pile, setup.snake + 1, unseen)] -= 1
        unseen -= 1
    position.pile_size = pile_size
    if not setup.memory:
        lay_any_shapes(setup, position)


@compiled
def lay_any_shapes(setup: Setup, position: Position) -> None:
    """Give each frog a shape that is not in play, so that the imagined seats' observations add up."""
    for colour in range(setup.colours):
        tile, used = colour * setup.shapes, 0
        for slot in range(2):
            cells = position.down[colour] if slot else position.up[colour]
            while cells:
                while used >= off_table(setup, position, tile) and tile + 1 < (colour + 1) * setup.shapes:
                    tile, used = tile + 1, 0
                position.laid[bits.lowest(cells), slot] = setup.first_piece[tile]
                cells, used = bits.without_lowest(cells), used + 1


@compiled
def off_table(setup: Setup, position: Position, tile: int) -> int:
    played = int(setup.supply[tile]) - int(position.pile[tile])
    for seat in range(setup.players):
        played -= int(position.hands[seat, tile])
    return played


@compiled
def deal_colours(setup: Setup, position: Position, generator: Generator) -> None:
    free = ((1 << setup.colours) - 1) ^ (1 << int(position.colour[position.turn]))
    for offset in range(1, setup.players):
        colour = bits.nth(free, below(generator, setup.colours - offset))
        position.colour[wrapped(position.turn + offset, setup.players)], free = colour, free ^ (1 << colour)


@compiled
def is_public(setup: Setup, outcome: int) -> bool:
    return False


@compiled
def has_begun_again(earlier: Position, position: Position) -> bool:
    return position.rematches_left < earlier.rematches_left


@compiled
def class_of(setup: Setup, position: Position, seat: int) -> int:
    """Numbers the ways to deal the rivals their colours, counted on from the seat's own."""
    own, index = int(position.colour[seat]), 0
    free = (1 << setup.colours) - 2
    for rival in range(1, setup.players):
        colour = int(position.colour[wrapped(seat + rival, setup.players)])
        bit = 1 << wrapped(colour - own, setup.colours)
        index, free = index * (setup.colours - rival) + bits.count(free & (bit - 1)), free ^ bit
    return index
