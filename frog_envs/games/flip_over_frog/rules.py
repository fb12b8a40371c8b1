"""The rules of Flip Over Frog. `position` explains how tiles, pieces and moves are numbered."""

from frog_envs.engine import bits
from frog_envs.engine.compiler import compiled, compiled_apart
from frog_envs.engine.structs import CHANCE, MAX_PLAYERS, OVER, Array
from frog_envs.games.flip_over_frog.position import MAX_COLOURS, MAX_TILES, NO_COLOUR, Phase, Position, Setup


@compiled
def start(setup: Setup, position: Position) -> None:
    position.rematches_left = setup.rematches
    reshuffle(setup, position)


@compiled_apart
def reshuffle(setup: Setup, position: Position) -> None:
    position.player, position.phase, position.turn = CHANCE, Phase.COLOURS, 0
    position.pile_size = position.turned = 0
    for colour in range(MAX_COLOURS):
        position.up[colour] = position.down[colour] = 0
    for tile in range(MAX_TILES):
        position.pile[tile] = position.unplayed[tile] = setup.supply[tile]
        position.pile_size += int(setup.supply[tile])
    for seat in range(MAX_PLAYERS):
        position.colour[seat] = NO_COLOUR
        position.hand_size[seat] = position.held[seat] = 0
        for tile in range(MAX_TILES):
            position.hands[seat, tile] = 0
        for colour in range(MAX_COLOURS):
            position.placed[seat, colour] = position.raised[seat, colour] = position.lowered[seat, colour] = 0


@compiled
def any_colour(cells_by_colour: Array) -> int:
    return cells_by_colour[0] | cells_by_colour[1] | cells_by_colour[2] | cells_by_colour[3]


@compiled
def targets(setup: Setup, position: Position, tile: int) -> int:
    """Where a tile may go: a snake on a face-up frog, and a frog on any other cell."""
    showing = any_colour(position.up)
    return showing if tile == setup.snake else setup.board & ~showing


@compiled
def must_discard(setup: Setup, position: Position) -> bool:
    return position.held[position.turn] == 1 << setup.snake and any_colour(position.up) == 0


@compiled
def split(setup: Setup, move: int) -> tuple[int, int]:
    """A move's piece and cell."""
    piece = int(setup.piece_of[move])
    return piece, move - piece * setup.cells


@compiled
def is_legal(setup: Setup, position: Position, move: int) -> bool:
    if move == setup.discard:
        return must_discard(setup, position)
    piece, cell = split(setup, move)
    tile = setup.tile_of[piece]
    return position.hands[position.turn, tile] > 0 and bits.has(targets(setup, position, tile), cell) == 1


@compiled
def legal_moves(setup: Setup, position: Position, moves: Array) -> int:
    if must_discard(setup, position):
        moves[0] = setup.discard
        return 1
    found, tiles = 0, position.held[position.turn]
    while tiles:
        tile, tiles = bits.lowest(tiles), bits.without_lowest(tiles)
        for piece in range(setup.first_piece[tile], setup.first_piece[tile + 1]):
            cells = targets(setup, position, tile)
            while cells:
                moves[found] = piece * setup.cells + bits.lowest(cells)
                found, cells = found + 1, bits.without_lowest(cells)
    return found


@compiled
def play_move(setup: Setup, position: Position, move: int) -> None:
    use_tile(setup, position, move)
    if position.pile_size > 0:
        position.player, position.phase = CHANCE, Phase.DRAW
    else:
        pass_turn(setup, position)


@compiled
def use_tile(setup: Setup, position: Position, move: int) -> None:
    tile = setup.snake
    if move != setup.discard:
        piece, cell = split(setup, move)
        tile = int(setup.tile_of[piece])
        if tile == setup.snake:
            eat(position, cell)
        else:
            place(setup, position, piece, cell)
            flip(position, setup.reach[piece, cell])
    spend(position, tile)


@compiled
def place(setup: Setup, position: Position, piece: int, cell: int) -> None:
    colour = setup.colour_of[setup.tile_of[piece]]
    position.up[colour] |= 1 << cell
    position.laid[cell, bits.has(position.turned, cell)] = piece
    position.placed[position.turn, colour] += 1


@compiled
def flip(position: Position, cells: int) -> None:
    """Turn over whatever lies on the cells: a stack of two shows its other frog."""
    position.turned ^= cells
    for colour in range(MAX_COLOURS):
        rising = position.down[colour] & ~position.up[colour] & cells
        sinking = position.up[colour] & ~position.down[colour] & cells
        position.up[colour] ^= rising | sinking
        position.down[colour] ^= rising | sinking
        position.raised[position.turn, colour] += bits.count(rising)
        position.lowered[position.turn, colour] += bits.count(sinking)


@compiled
def eat(position: Position, cell: int) -> None:
    """Remove the face-up frog. A tile under it stays face down."""
    for colour in range(MAX_COLOURS):
        position.lowered[position.turn, colour] += bits.has(position.up[colour], cell)
        position.up[colour] &= ~(1 << cell)


@compiled
def spend(position: Position, tile: int) -> None:
    seat = position.turn
    position.unplayed[tile] -= 1
    position.hand_size[seat] -= 1
    position.hands[seat, tile] -= 1
    position.held[seat] ^= int(position.hands[seat, tile] == 0) << tile


@compiled
def take_from_pile(position: Position, seat: int, tile: int) -> None:
    position.pile[tile] -= 1
    position.pile_size -= 1
    position.hand_size[seat] += 1
    position.hands[seat, tile] += 1
    position.held[seat] |= 1 << tile


@compiled
def next_seat(setup: Setup, seat: int) -> int:
    return seat + 1 if seat + 1 < setup.players else 0


@compiled
def pass_turn(setup: Setup, position: Position) -> None:
    seat = next_seat(setup, position.turn)
    position.player, position.phase, position.turn = seat, Phase.MOVE, seat
    board_is_full = any_colour(position.up) == setup.board
    if position.hand_size[seat] == 0 or (board_is_full and position.hands[seat, setup.snake] == 0):
        end_deal(setup, position)


@compiled_apart
def end_deal(setup: Setup, position: Position) -> None:
    best, leaders = -1, 0
    for seat in range(setup.players):
        frogs = score(setup, position, seat)
        if frogs > best:
            best, leaders = frogs, 0
        leaders += frogs == best
    if leaders > 1 and position.rematches_left > 0:
        position.rematches_left -= 1
        reshuffle(setup, position)
    else:
        position.player = OVER


@compiled
def play_last_step(setups: Array, positions: Array, step: int) -> None:
    """Play the move or draw that ends a deal, and stop there. It lets people see a tie before its rematch."""
    setup, position = setups[0], positions[0]
    if step < setup.moves:
        use_tile(setup, position, step)
    else:
        take_from_pile(position, position.turn, step - setup.moves - setup.colours)
    position.player = OVER


@compiled
def outcomes(setup: Setup, position: Position) -> tuple[int, int]:
    if position.phase == Phase.COLOURS:
        return 0, setup.colours
    return setup.colours, setup.colours + setup.snake + 1


@compiled
def weight(setup: Setup, position: Position, outcome: int) -> float:
    if position.phase != Phase.COLOURS:
        return float(position.pile[outcome - setup.colours])
    is_free = True
    for seat in range(MAX_PLAYERS):
        is_free &= position.colour[seat] != outcome
    return 1.0 if is_free else 0.0


@compiled
def total_weight(setup: Setup, position: Position) -> float:
    return float(setup.colours - position.turn if position.phase == Phase.COLOURS else position.pile_size)


@compiled
def play_outcome(setup: Setup, position: Position, outcome: int) -> None:
    seat = position.turn
    if position.phase == Phase.COLOURS:
        position.colour[seat] = outcome
        position.turn = next_seat(setup, seat)
        if position.turn == 0:
            position.phase = Phase.HANDS
        return
    take_from_pile(position, seat, outcome - setup.colours)
    if position.phase == Phase.DRAW or position.hand_size[setup.players - 1] == setup.hand:
        pass_turn(setup, position)
    elif position.hand_size[seat] == setup.hand:
        position.turn += 1


@compiled
def head_start(setup: Setup, position: Position, seat: int) -> int:
    return setup.head_start if seat == 0 and position.rematches_left == setup.rematches else 0


@compiled
def score(setup: Setup, position: Position, seat: int) -> int:
    colour = position.colour[seat]
    return 0 if colour == NO_COLOUR else bits.count(position.up[colour]) + head_start(setup, position, seat)
