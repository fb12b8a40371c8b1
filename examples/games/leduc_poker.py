"""Leduc poker, as in OpenSpiel's `leduc_poker`. A card is 2 * rank + suit, and the jack's rank is 0."""

from typing import Annotated, Protocol

import numpy as np

from frog_envs import CHANCE, OVER, Game
from frog_envs.authoring import NOBODY, Array, Generator, Setup, below, compiled, hot

FOLD, CALL, RAISE = range(3)
CARDS = [f"{rank} of {suit}" for rank in ("jack", "queen", "king") for suit in ("hearts", "spades")]
DECK = len(CARDS)
BOARD = 2  # the place of the shared card, after the two seats' own
RAISE_SIZES = (2, 4)  # by round
MOST_RAISES = 2  # in a round
MOST_TURNS = 4


class Position(Protocol):
    player: int
    dealt: int
    cards: Annotated[Array, np.int8, 3]
    stakes: Annotated[Array, np.int8, 2]  # each seat's chips in the pot
    round: int
    raises: int  # in this round
    turns: Annotated[Array, np.int8, 2]  # by round
    moves: Annotated[Array, np.int8, 2, MOST_TURNS]
    folded: int


@compiled
def start(setup: Setup, position: Position) -> None:
    position.player, position.folded = CHANCE, NOBODY
    position.stakes[0] = position.stakes[1] = 1


@compiled
def weight(setup: Setup, position: Position, card: int) -> float:
    for place in range(position.dealt):
        if position.cards[place] == card:
            return 0.0
    return 1.0


@compiled
def play_outcome(setup: Setup, position: Position, card: int) -> None:
    position.cards[position.dealt] = card
    position.dealt += 1
    if position.dealt >= BOARD:
        position.player = 0


@compiled
def is_legal(setup: Setup, position: Position, move: int) -> bool:
    if move == FOLD:
        return position.raises > 0
    return move == CALL or position.raises < MOST_RAISES


@compiled
def play_move(setup: Setup, position: Position, move: int) -> None:
    seat, other, turn = position.player, 1 - position.player, position.turns[position.round]
    position.moves[position.round, turn] = move
    position.turns[position.round] += 1
    position.player = other
    if move == FOLD:
        position.player, position.folded = OVER, seat
    elif move == RAISE:
        position.stakes[seat] = position.stakes[other] + RAISE_SIZES[position.round]
        position.raises += 1
    elif turn > 0:
        position.stakes[seat] = position.stakes[other]
        if position.round == 0:
            position.player, position.round, position.raises = CHANCE, 1, 0
        else:
            position.player = OVER


@compiled
def strength(position: Position, seat: int) -> int:
    if position.folded != NOBODY:
        return 0 if seat == position.folded else 1
    rank = position.cards[seat] // 2
    return DECK if rank == position.cards[BOARD] // 2 else rank


@compiled
def payoff(setup: Setup, position: Position, seat: int) -> float:
    lead = strength(position, seat) - strength(position, 1 - seat)
    if lead == 0:
        return 0
    return position.stakes[1 - seat] if lead > 0 else -position.stakes[seat]


@compiled
def observe(setup: Setup, position: Position, seat: int, observation: Array) -> None:
    observation[setup.at.seat + seat] = 1
    if position.dealt > seat:
        observation[setup.at.card + position.cards[seat]] = 1
    if position.dealt > BOARD:
        observation[setup.at.board + position.cards[BOARD]] = 1
    for each in range(2):
        for turn in range(position.turns[each]):
            observation[setup.at.moves + 3 * (each * MOST_TURNS + turn) + position.moves[each, turn]] = 1


@compiled
def deal_secrets(setup: Setup, observation: Array, position: Position, generator: Generator) -> None:
    seat, own = hot(observation, setup.at.seat, 2), hot(observation, setup.at.card, DECK)
    rivals = own
    while rivals == own or observation[setup.at.board + rivals]:
        rivals = below(generator, DECK)
    start(setup, position)
    for each in range(2):
        play_outcome(setup, position, own if each == seat else rivals)
    for entry in range(2 * MOST_TURNS * 3):
        if observation[setup.at.moves + entry]:
            play_move(setup, position, entry % 3)
            if position.player == CHANCE:
                play_outcome(setup, position, hot(observation, setup.at.board, DECK))


class LeducPoker(Game):
    """The deck has two jacks, two queens and two kings. Both players put one chip in the pot, and are dealt
    one secret card. A round of betting follows, then a shared card is dealt face up, then a second round.

    Player 0 begins each round. You may call, which matches the other's stake; raise it by 2 chips in the
    first round or 4 in the second; or, after a raise, fold and lose the pot. A round has at most two raises,
    and ends with any call that is not its first move.

    A card that pairs the shared one takes the pot, and otherwise the higher rank does. Equal ranks split it.
    Your payoff is the chips that you win or lose.
    """

    name = "leduc_poker"
    title = "Leduc Poker"
    max_payoff = 13

    def move_names(self) -> list[str]:
        return ["fold", "call", "raise"]

    def outcome_names(self) -> list[str]:
        return [f"deal {card}" for card in CARDS]

    def observation_bounds(self) -> dict[str, Array]:
        cards = np.ones(DECK)
        return {"seat": np.ones(2), "card": cards, "board": cards, "moves": np.ones((2, MOST_TURNS, 3))}

    def witnesses(self, position: Position) -> set[int]:
        return {0, 1} if position.dealt == BOARD else {position.dealt}

    def reveals(self, position: Position, name: str) -> bool:
        return is_showdown(position)

    def describe(self, position: Position, seat: int | None) -> str:
        lines = [
            f"{'shared' if place == BOARD else f'player_{place}'}: "
            + (CARDS[card] if seat in (None, place) or place == BOARD or is_showdown(position) else "?")
            for place, card in enumerate(position.cards[: position.dealt])
        ]
        return "\n".join([*lines, f"chips in the pot: {position.stakes[0]} and {position.stakes[1]}"])


def is_showdown(position: Position) -> bool:
    return position.player == OVER and position.folded == NOBODY
