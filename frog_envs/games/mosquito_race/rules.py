"""The rules of Mosquito Race. `position` explains how moves and outcomes are numbered."""

from frog_envs.engine import bits
from frog_envs.engine.compiler import compiled, compiled_apart
from frog_envs.engine.structs import CHANCE, MAX_PLAYERS, NOBODY, OVER, Array
from frog_envs.games.mosquito_race.position import CARD_KINDS, START, Card, Phase, Position, Setup

BACK_HOPS = 3


@compiled
def start(setup: Setup, position: Position) -> None:
    position.first_home, position.pile_size = NOBODY, 0
    for card in range(CARD_KINDS):
        position.pile[card], position.spent[card] = setup.supply[card], 0
        position.pile_size += int(setup.supply[card])
    for seat in range(MAX_PLAYERS):
        position.pawn[seat], position.hand_size[seat] = START, 0
        for card in range(CARD_KINDS):
            position.cards[seat, card] = 0
            for holder in range(MAX_PLAYERS):
                position.known[seat, holder, card] = 0
    begin_turn(position, 0)


@compiled
def begin_turn(position: Position, seat: int) -> None:
    position.player, position.phase, position.turn = seat, Phase.JUMP, seat
    position.aim = position.draws_due = position.card_played = position.victim = 0


@compiled
def end_turn(setup: Setup, position: Position) -> None:
    seat = position.turn + 1 if position.turn + 1 < setup.players else 0
    begin_turn(position, seat)
    if seat == position.first_home:
        position.player = OVER


@compiled
def is_home(setup: Setup, position: Position, seat: int) -> bool:
    return position.pawn[seat] == setup.finish


@compiled
def pad_reached(setup: Setup, position: Position, seat: int, hops: int) -> int:
    """Where a pawn stops after hops forward or, if negative, back. Occupied pads are not counted."""
    occupied = 0
    for other in range(setup.players):
        occupied |= 1 << int(position.pawn[other])
    pad = int(position.pawn[seat])
    unhindered = pad + int(hops)
    reached = min(max(unhindered, START), setup.finish)
    # Each rival that is passed adds a hop, which may pass another. A walk would mispredict its end.
    for _ in range(setup.players - 1):
        if hops > 0:
            reached = min(unhindered + bits.count(occupied & ((2 << reached) - (2 << pad))), setup.finish)
        else:
            reached = max(unhindered - bits.count(occupied & ((1 << pad) - (1 << reached))), START)
    return reached


@compiled
def may_swap(setup: Setup, position: Position, other: int) -> bool:
    own, theirs = position.pawn[position.turn], position.pawn[other]
    if own == theirs or own == setup.finish or theirs == setup.finish:
        return False
    if setup.swap_any:
        return True
    between = 0
    for third in range(setup.players):
        between += own < position.pawn[third] < theirs
    return theirs > own and between == 0


@compiled
def is_legal(setup: Setup, position: Position, move: int) -> bool:
    seat, kind = position.turn, setup.move
    cards = position.cards[seat]  # indexed by `.value`, as numba before 0.68 takes no enum there
    if position.phase == Phase.JUMP or move < kind.keep:
        return position.phase == Phase.JUMP and move < kind.keep
    if move == kind.back:
        return cards[Card.BACK.value] > 0 and START < position.pawn[seat] < setup.finish
    if move == kind.again:
        return cards[Card.AGAIN.value] > 0 and not is_home(setup, position, seat)
    if move == kind.release:
        return cards[Card.RELEASE.value] > 0 and cards[Card.FISH.value] > 0
    if move >= kind.swap:
        return cards[Card.SWAP.value] > 0 and may_swap(setup, position, move - kind.swap)
    if move >= kind.steal:
        victim = move - kind.steal
        exposed = position.hand_size[victim] > 0 and not is_home(setup, position, victim)
        return cards[Card.STEAL.value] > 0 and victim != seat and exposed
    return True


@compiled_apart
def legal_moves(setup: Setup, position: Position, moves: Array) -> int:
    found = 0
    for move in range(setup.moves):
        if is_legal(setup, position, move):
            moves[found] = move
            found += 1
    return found


@compiled_apart
def play_move(setup: Setup, position: Position, move: int) -> None:
    seat, kind = position.turn, setup.move
    if move < kind.keep:
        position.player, position.phase, position.aim = CHANCE, Phase.LAND, move
    elif move == kind.keep:
        end_turn(setup, position)
    elif move == kind.back:
        spend(setup, position, Card.BACK.value)
        arrive(setup, position, pad_reached(setup, position, seat, -BACK_HOPS))
    elif move == kind.again:
        spend(setup, position, Card.AGAIN.value)
        begin_turn(position, seat)
    elif move == kind.release:
        spend(setup, position, Card.RELEASE.value)
        spend(setup, position, Card.FISH.value)
        end_turn(setup, position)
    elif move < kind.swap:
        spend(setup, position, Card.STEAL.value)
        position.player, position.phase, position.victim = CHANCE, Phase.TAKE, move - kind.steal
    else:
        spend(setup, position, Card.SWAP.value)
        other = move - kind.swap
        pad, position.pawn[other] = int(position.pawn[other]), position.pawn[seat]
        arrive(setup, position, pad)


@compiled
def spend(setup: Setup, position: Position, card: int) -> None:
    """A card leaves the game in the open."""
    seat = position.turn
    position.card_played = True
    position.cards[seat, card] -= 1
    position.hand_size[seat] -= 1
    position.spent[card] += 1
    for watcher in range(setup.players):
        doubt(position, watcher, seat, card)


@compiled
def doubt(position: Position, watcher: int, holder: int, card: int) -> None:
    position.known[watcher, holder, card] = max(position.known[watcher, holder, card] - 1, 0)


@compiled
def arrive(setup: Setup, position: Position, pad: int) -> None:
    position.pawn[position.turn] = pad
    if pad == setup.finish and position.first_home == NOBODY:
        position.first_home = position.turn
    position.draws_due = int(setup.flowers[pad])
    carry_on(setup, position)


@compiled
def carry_on(setup: Setup, position: Position) -> None:
    """Go to what the turn still holds: draws, then the card step, then nothing."""
    if position.draws_due > 0 and position.pile_size > 0:
        position.player, position.phase = CHANCE, Phase.DRAW
    elif not position.card_played and position.hand_size[position.turn] > 0:
        position.player, position.phase, position.draws_due = position.turn, Phase.CARD, 0
    else:
        end_turn(setup, position)


@compiled
def take_from_pile(position: Position, seat: int, card: int) -> None:
    position.pile[card] -= 1
    position.pile_size -= 1
    position.cards[seat, card] += 1
    position.hand_size[seat] += 1


@compiled
def take_from_victim(setup: Setup, position: Position, card: int) -> None:
    thief, victim = position.turn, position.victim
    position.cards[victim, card] -= 1
    position.hand_size[victim] -= 1
    position.cards[thief, card] += 1
    position.hand_size[thief] += 1
    position.known[victim, thief, card] += 1
    for watcher in range(setup.players):
        for kind in range(CARD_KINDS):
            if watcher != thief or kind == card:  # to the others, any card may have gone
                doubt(position, watcher, victim, kind)


@compiled
def outcomes(setup: Setup, position: Position) -> tuple[int, int]:
    if position.phase == Phase.LAND:
        return 0, setup.outcome.draw
    first = setup.outcome.draw if position.phase == Phase.DRAW else setup.outcome.theft
    return first, first + CARD_KINDS


@compiled
def weight(setup: Setup, position: Position, outcome: int) -> float:
    if position.phase == Phase.LAND:
        return setup.probabilities[position.aim, outcome]
    if position.phase == Phase.DRAW:
        return float(position.pile[outcome - setup.outcome.draw])
    return float(position.cards[position.victim, outcome - setup.outcome.theft])


@compiled
def total_weight(setup: Setup, position: Position) -> float:
    if position.phase != Phase.LAND:
        return float(
            position.pile_size if position.phase == Phase.DRAW else position.hand_size[position.victim]
        )
    total = 0.0
    for outcome in range(setup.boxes + 1):
        total += setup.probabilities[position.aim, outcome]
    return total


@compiled_apart
def play_outcome(setup: Setup, position: Position, outcome: int) -> None:
    kind = setup.outcome
    if outcome < kind.miss:
        arrive(setup, position, pad_reached(setup, position, position.turn, int(setup.hops[outcome])))
        return
    if outcome >= kind.theft:
        take_from_victim(setup, position, outcome - kind.theft)
    elif outcome >= kind.draw:
        take_from_pile(position, position.turn, outcome - kind.draw)
        position.draws_due -= 1
    carry_on(setup, position)


@compiled
def score(setup: Setup, position: Position, seat: int) -> int:
    cards = position.cards[seat]
    eaten = max(int(cards[Card.MOSQUITO.value]) - int(cards[Card.FISH.value]), 0)
    return eaten + setup.bonus * (seat == position.first_home)
