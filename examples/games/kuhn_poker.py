"""Kuhn poker, as in OpenSpiel's `kuhn_poker`. A card is numbered from 0, the lowest."""

from typing import Annotated, Protocol

import numpy as np
from pydantic import Field

from frog_envs import CHANCE, OVER, Game
from frog_envs.authoring import NOBODY, Array, GameOptions, Generator, Setup, below, compiled, hot

PASS, BET = range(2)
RANKS = ["5", "6", "7", "8", "9", "10", "jack", "queen", "king"]
MOST_PLAYERS = 8


class Options(GameOptions):
    players: Annotated[int, Field(ge=2, le=MOST_PLAYERS)] = 2


class Position(Protocol):
    player: int
    dealt: int
    cards: Annotated[Array, np.int8, MOST_PLAYERS]
    bets: Annotated[Array, np.int8, MOST_PLAYERS]  # 1 for each seat that has bet
    opener: int  # the first seat to bet
    turns: int
    moves: Annotated[Array, np.int8, 2 * MOST_PLAYERS]


@compiled
def start(setup: Setup, position: Position) -> None:
    position.player, position.opener = CHANCE, NOBODY


@compiled
def weight(setup: Setup, position: Position, card: int) -> float:
    for seat in range(position.dealt):
        if position.cards[seat] == card:
            return 0.0
    return 1.0


@compiled
def play_outcome(setup: Setup, position: Position, card: int) -> None:
    position.cards[position.dealt] = card
    position.dealt += 1
    if position.dealt == setup.players:
        position.player = 0


@compiled
def is_legal(setup: Setup, position: Position, move: int) -> bool:
    return True


@compiled
def play_move(setup: Setup, position: Position, move: int) -> None:
    position.moves[position.turns] = move
    position.turns += 1
    if move == BET:
        position.bets[position.player] = 1
        if position.opener == NOBODY:
            position.opener = position.player
    all_have_answered = position.turns == setup.players + max(position.opener, 0)
    position.player = OVER if all_have_answered else position.turns % setup.players


@compiled
def payoff(setup: Setup, position: Position, seat: int) -> float:
    pot, best = 0, NOBODY
    for each in range(setup.players):
        pot += 1 + position.bets[each]
        if position.bets[each] or position.opener == NOBODY:
            best = max(best, position.cards[each])
    return (pot if position.cards[seat] == best else 0) - 1 - position.bets[seat]


@compiled
def observe(setup: Setup, position: Position, seat: int, observation: Array) -> None:
    observation[setup.at.seat + seat] = 1
    if position.dealt > seat:
        observation[setup.at.card + position.cards[seat]] = 1
    for turn in range(position.turns):
        observation[setup.at.moves + 2 * turn + position.moves[turn]] = 1


@compiled
def deal_secrets(setup: Setup, observation: Array, position: Position, generator: Generator) -> None:
    seat = hot(observation, setup.at.seat, setup.players)
    own = hot(observation, setup.at.card, setup.players + 1)
    start(setup, position)
    while position.player == CHANCE:
        card = own if position.dealt == seat else below(generator, setup.players + 1)
        if weight(setup, position, card) and (card != own or position.dealt == seat):
            play_outcome(setup, position, card)
    for entry in range(2 * (2 * setup.players - 1)):
        if observation[setup.at.moves + entry]:
            play_move(setup, position, entry % 2)


class KuhnPoker(Game):
    """Each player puts one chip in the pot, and is dealt one secret card. The deck has one card more than
    there are players, and the king is the highest.

    In turn, each may pass or bet one more chip. Once someone has bet, each of the others has one more turn:
    to bet too, or to pass and so fold. The highest card that has not folded takes the pot.

    Your payoff is the chips that you win or lose.
    """

    name = "kuhn_poker"
    title = "Kuhn Poker"

    @property
    def max_payoff(self) -> int:
        return 2 * (self.players - 1)

    def move_names(self) -> list[str]:
        return ["pass", "bet"]

    def outcome_names(self) -> list[str]:
        return [f"deal {rank}" for rank in RANKS[-self.players - 1 :]]

    def observation_bounds(self) -> dict[str, Array]:
        seats = self.players
        return {"seat": np.ones(seats), "card": np.ones(seats + 1), "moves": np.ones((2 * seats - 1, 2))}

    def witnesses(self, position: Position) -> set[int]:
        return {position.dealt}

    def reveals(self, position: Position, name: str) -> bool:
        return any(name == self.outcome_names()[position.cards[seat]] for seat in self.showdown(position))

    def showdown(self, position: Position) -> list[int]:
        """The seats whose cards are shown."""
        if position.player != OVER:
            return []
        staying = [seat for seat in range(self.players) if position.bets[seat] or position.opener == NOBODY]
        return staying if len(staying) > 1 else []

    def describe(self, position: Position, seat: int | None) -> str:
        ranks, shown = RANKS[-self.players - 1 :], self.showdown(position)
        cards = [
            ranks[card] if seat in (None, owner) or owner in shown else "?"
            for owner, card in enumerate(position.cards[: position.dealt])
        ]
        moves = [self.move_names()[move] for move in position.moves[: position.turns]]
        return f"cards: {' '.join(cards)}\nmoves: {', '.join(moves) or 'none'}"
