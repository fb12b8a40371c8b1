"""The game as one seat sees it: its own seat comes first, then the others in playing order."""

import numpy as np

from frog_envs.engine.compiler import compiled
from frog_envs.engine.counts import put
from frog_envs.engine.structs import Array
from frog_envs.games.mosquito_race import rules
from frog_envs.games.mosquito_race.options import Options
from frog_envs.games.mosquito_race.position import CARD_KINDS, Phase, Position, Setup


def bounds(options: Options) -> dict[str, Array]:
    """Each field's largest counts, in its shape. An entry is its count divided by this."""
    players, finish, supply = options.players, len(options.track) + 1, np.array(options.supply)
    return {
        "pawns": np.ones((players, finish + 1)),
        "progress": np.full(players, finish),
        "flowers": np.full(len(options.boxes) + 1, 3),
        "cards": supply,
        "known": np.tile(supply, (players - 1, 1)),
        "unseen": supply,
        "hand_sizes": np.full(players, supply.sum()),
        "pile": np.array([supply.sum()]),
        "first_home": np.ones(players),
        "card_step": np.ones(1),
        "seat": np.ones(players),
        "to_move": np.ones(players),
    }


@compiled
def seat_after(setup: Setup, seat: int, offset: int) -> int:
    return seat + offset - setup.players * (seat + offset >= setup.players)


@compiled
def action_of(setup: Setup, position: Position, move: int) -> int:
    """Steals and swaps have one action for each other seat, the next to play first."""
    if move < setup.move.steal:
        return move
    is_swap = int(move >= setup.move.swap)
    other = move - setup.move.steal - is_swap * setup.players
    offset = seat_after(setup, other, setup.players - position.turn)
    return setup.move.steal + is_swap * (setup.players - 1) + offset - 1


@compiled
def move_of(setup: Setup, position: Position, action: int) -> int:
    if action < setup.move.steal:
        return action
    is_swap = int(action >= setup.move.steal + setup.players - 1)
    offset = action - setup.move.steal - is_swap * (setup.players - 1) + 1
    return setup.move.steal + is_swap * setup.players + seat_after(setup, position.turn, offset)


@compiled
def mark_legal(setup: Setup, position: Position, mask: Array) -> None:
    if position.phase == Phase.JUMP:
        for aim in range(setup.move.keep):
            mask[aim] = 1
        return
    for action in range(setup.move.keep, setup.actions):
        mask[action] = rules.is_legal(setup, position, move_of(setup, position, action))


@compiled
def observe(setup: Setup, position: Position, seat: int, observation: Array) -> None:
    at = setup.at
    for offset in range(setup.players):
        other = seat_after(setup, seat, offset)
        observation[at.pawns + offset * (setup.finish + 1) + position.pawn[other]] = 1
        put(setup, observation, at.progress + offset, position.pawn[other])
        put(setup, observation, at.hand_sizes + offset, position.hand_size[other])
        observation[at.first_home + offset] = position.first_home == other
        observation[at.to_move + offset] = position.player == other
    for box in range(setup.boxes + 1):
        hops = int(setup.hops[box]) if box < setup.boxes else -rules.BACK_HOPS
        put(
            setup,
            observation,
            at.flowers + box,
            setup.flowers[rules.pad_reached(setup, position, seat, hops)],
        )
    for card in range(CARD_KINDS):
        unseen = setup.supply[card] - position.spent[card] - position.cards[seat, card]
        for offset in range(1, setup.players):
            known = position.known[seat, seat_after(setup, seat, offset), card]
            put(setup, observation, at.known + (offset - 1) * CARD_KINDS + card, known)
            unseen -= known
        put(setup, observation, at.cards + card, position.cards[seat, card])
        put(setup, observation, at.unseen + card, unseen)
    put(setup, observation, at.pile, position.pile_size)
    observation[at.card_step] = position.phase == Phase.CARD
    observation[at.seat + seat] = 1
