"""Plausible positions, built from an observation alone. See `interface.Belief`."""

from frog_envs.engine.compiler import compiled, compiled_apart
from frog_envs.engine.counts import get, hot
from frog_envs.engine.generator import Generator, pick
from frog_envs.engine.structs import NOBODY, Array
from frog_envs.games.mosquito_race import rules
from frog_envs.games.mosquito_race.observation import seat_after
from frog_envs.games.mosquito_race.position import CARD_KINDS, Phase, Position, Setup


@compiled_apart
def recall(setup: Setup, observation: Array, position: Position, generator: Generator) -> bool:
    at = setup.at
    seat = hot(observation, at.seat, setup.players)
    if seat == NOBODY:
        return False
    rules.start(setup, position)
    rules.begin_turn(position, seat)
    if observation[at.card_step] > 0:
        position.phase = Phase.CARD
    position.pile_size = get(setup, observation, at.pile)
    unplaced = position.pile_size
    for card in range(CARD_KINDS):
        position.pile[card] = get(setup, observation, at.unseen + card)
        position.spent[card] = setup.supply[card] - position.pile[card]
        unplaced -= int(position.pile[card])
    for offset in range(setup.players):
        other = seat_after(setup, seat, offset)
        position.pawn[other] = get(setup, observation, at.progress + offset)
        position.hand_size[other] = unknown = get(setup, observation, at.hand_sizes + offset)
        if observation[at.first_home + offset] > 0:
            position.first_home = other
        for card in range(CARD_KINDS):
            held = get(
                setup, observation, (at.known + (offset - 1) * CARD_KINDS if offset else at.cards) + card
            )
            position.cards[other, card] = held
            position.known[seat, other, card] = held * (offset > 0)
            position.spent[card] -= held
            unknown -= held
            if position.spent[card] < 0:
                return False
        if unknown < 0:
            return False
        unplaced += unknown
    return unplaced == 0


@compiled_apart
def deal_secrets(setup: Setup, observation: Array, position: Position, generator: Generator) -> None:
    unseen = 0
    for card in range(CARD_KINDS):
        unseen += int(position.pile[card])
    for seat in range(setup.players):
        unknown = int(position.hand_size[seat])
        for card in range(CARD_KINDS):
            unknown -= int(position.cards[seat, card])
        for _ in range(unknown):
            card = pick(generator, position.pile, CARD_KINDS, unseen)
            position.pile[card] -= 1
            position.cards[seat, card] += 1
            unseen -= 1


@compiled
def is_public(setup: Setup, outcome: int) -> bool:
    return outcome < setup.outcome.draw


@compiled
def has_begun_again(earlier: Position, position: Position) -> bool:
    return False


@compiled
def class_of(setup: Setup, position: Position, seat: int) -> int:
    return 0
