"""Goofspiel for two: simultaneous bids, made as secret moves. Cards are held by their values, from 1."""

from typing import Annotated, Protocol

import numpy as np
from pydantic import Field

from frog_envs import CHANCE, OVER, Game
from frog_envs.authoring import Array, GameOptions, Generator, Setup, below, compiled, hot

MOST_CARDS = 8
TIE = 2  # the result of a round that neither seat wins


class Options(GameOptions):
    cards: Annotated[int, Field(ge=2, le=MOST_CARDS)] = 4
    open_bids: bool = True  # otherwise the players learn only who won each round


class Position(Protocol):
    player: int
    round: int
    prizes: Annotated[Array, np.int8, MOST_CARDS]  # by round; like a bid, 0 until it is there
    bids: Annotated[Array, np.int8, 2, MOST_CARDS]  # by seat and round


@compiled
def start(setup: Setup, position: Position) -> None:
    position.player = CHANCE


@compiled
def is_among(cards: Array, card: int, count: int) -> bool:
    found = False
    for index in range(count):
        found |= cards[index] == card
    return found


@compiled
def result(position: Position, round: int) -> int:
    first, second = position.bids[0, round], position.bids[1, round]
    return TIE if first == second else 0 if first > second else 1


@compiled
def weight(setup: Setup, position: Position, outcome: int) -> float:
    if position.prizes[position.round]:  # an announcement is a chance step with one possible outcome
        return outcome == setup.cards + result(position, position.round)
    return outcome < setup.cards and not is_among(position.prizes, outcome + 1, position.round)


@compiled
def play_outcome(setup: Setup, position: Position, outcome: int) -> None:
    if outcome < setup.cards:
        position.prizes[position.round], position.player = outcome + 1, 0
    else:
        position.round += 1
        position.player = OVER if position.round == setup.cards else CHANCE


@compiled
def is_legal(setup: Setup, position: Position, move: int) -> bool:
    return not is_among(position.bids[position.player], move + 1, position.round)


@compiled
def play_move(setup: Setup, position: Position, move: int) -> None:
    position.bids[position.player, position.round] = move + 1
    position.player = 1 if position.player == 0 else CHANCE


@compiled
def score(setup: Setup, position: Position, seat: int) -> int:
    total = 0
    for round in range(position.round):
        total += position.prizes[round] * (result(position, round) == seat)
    return total


@compiled
def observe(setup: Setup, position: Position, seat: int, observation: Array) -> None:
    observation[setup.at.seat + seat] = 1
    for round in range(setup.cards):
        row = round * setup.cards - 1
        if position.prizes[round]:
            observation[setup.at.prizes + row + position.prizes[round]] = 1
        if position.bids[seat, round]:
            observation[setup.at.own_bids + row + position.bids[seat, round]] = 1
        if round < position.round:
            observation[setup.at.results + 3 * round + result(position, round)] = 1
            if setup.open_bids:
                observation[setup.at.rival_bids + row + position.bids[1 - seat, round]] = 1


@compiled
def deal_secrets(setup: Setup, observation: Array, position: Position, generator: Generator) -> None:
    seat, cards = hot(observation, setup.at.seat, 2), setup.cards
    position.player = seat
    for entry in range(cards * cards):
        round, card = entry // cards, entry % cards + 1
        if observation[setup.at.prizes + entry]:
            position.prizes[round], position.round = card, round
        if observation[setup.at.own_bids + entry]:
            position.bids[seat, round] = card
        if observation[setup.at.rival_bids + entry]:
            position.bids[1 - seat, round] = card
    rivals, first = position.bids[1 - seat], position.round if setup.open_bids else 0
    round = first
    while round < position.round + seat:  # seat 0 has already bid when seat 1 is to
        rivals[round] = 1 + below(generator, cards)
        if not is_among(rivals, rivals[round], round):
            fits = (
                round == position.round
                or observation[setup.at.results + 3 * round + result(position, round)] > 0
            )
            round = round + 1 if fits else first


class Goofspiel(Game):
    """Each player holds the cards from 1 up, and a third such set is shuffled as prizes.

    In each round a prize is turned up, and both players secretly bid one card for it. The higher bid scores
    the prize's value, and with equal bids nobody does. A card can be bid only once. The higher total wins.
    """

    name = "goofspiel"
    title = "Goofspiel"

    @property
    def max_score(self) -> int:
        return sum(range(self.options.cards + 1))

    def move_names(self) -> list[str]:
        return [f"bid {card + 1}" for card in range(self.options.cards)]

    def outcome_names(self) -> list[str]:
        return [f"prize {card + 1}" for card in range(self.options.cards)] + ["won by 0", "won by 1", "tied"]

    def observation_bounds(self) -> dict[str, Array]:
        cards = self.options.cards
        by_round = dict.fromkeys(("prizes", "own_bids", "rival_bids"), np.ones((cards, cards)))
        return {"seat": np.ones(2), **by_round, "results": np.ones((cards, 3))}

    def move_witnesses(self, position: Position) -> set[int]:
        return {position.player}

    def reveals(self, position: Position, name: str) -> bool:
        is_between_rounds = position.player == OVER or not position.prizes[position.round]
        return self.options.open_bids and is_between_rounds

    def describe(self, position: Position, seat: int | None) -> str:
        lines = [f"prizes: {' '.join(str(prize) for prize in position.prizes if prize)}"]
        for owner, bids in enumerate(position.bids):
            shown = MOST_CARDS if seat in (None, owner) else position.round * self.options.open_bids
            cards = [str(bid) if round < shown else "?" for round, bid in enumerate(bids) if bid]
            lines.append(f"player_{owner} bid: {' '.join(cards)}")
        return "\n".join(lines)
