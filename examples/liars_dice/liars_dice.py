"""Liar's Dice for two players with one die each, as in OpenSpiel's `liars_dice`.

A face is numbered from 0. A bid is (quantity - 1) * sides + face, and the call follows the last bid.
"""

from typing import Annotated, Protocol

import numpy as np
from pydantic import Field

from frog_envs import CHANCE, OVER, Game
from frog_envs.authoring import NOBODY, Array, GameOptions, Generator, Setup, below, compiled, hot
from frog_envs.drawing import art, layout, svg

DICE = 2
NO_BID = -1


class Options(GameOptions):
    sides: Annotated[int, Field(ge=2, le=20)] = 6


class Position(Protocol):
    player: int  # the seat to move, or CHANCE, or OVER
    rolled: int
    dice: Annotated[Array, np.int8, DICE]
    bid: int  # the highest so far
    bids: int  # one bit for each bid that was made
    winner: int


@compiled
def start(setup: Setup, position: Position) -> None:
    position.player, position.bid, position.winner = CHANCE, NO_BID, NOBODY


@compiled
def weight(setup: Setup, position: Position, outcome: int) -> float:
    return 1.0


@compiled
def play_outcome(setup: Setup, position: Position, outcome: int) -> None:
    position.dice[position.rolled] = outcome
    position.rolled += 1
    if position.rolled == DICE:
        position.player = 0


@compiled
def is_legal(setup: Setup, position: Position, move: int) -> bool:
    is_call = move == DICE * setup.sides
    return position.bid != NO_BID if is_call else move > position.bid


@compiled
def play_move(setup: Setup, position: Position, move: int) -> None:
    other = 1 - position.player
    if move == DICE * setup.sides:
        position.winner = other if bid_holds(setup, position) else position.player
        position.player = OVER
    else:
        position.bid = move
        position.bids |= 1 << move
        position.player = other


@compiled
def bid_holds(setup: Setup, position: Position) -> bool:
    quantity, face = position.bid // setup.sides + 1, position.bid % setup.sides
    for die in position.dice:
        if die == face or die == setup.sides - 1:
            quantity -= 1
    return quantity <= 0


@compiled
def score(setup: Setup, position: Position, seat: int) -> int:
    return 1 if seat == position.winner else 0


@compiled
def observe(setup: Setup, position: Position, seat: int, observation: Array) -> None:
    observation[setup.at.seat + seat] = 1
    if position.rolled > seat:
        observation[setup.at.die + position.dice[seat]] = 1
    for bid in range(DICE * setup.sides):
        observation[setup.at.bids + bid] = position.bids >> bid & 1


@compiled
def deal_secrets(setup: Setup, observation: Array, position: Position, generator: Generator) -> None:
    seat = hot(observation, setup.at.seat, setup.players)
    position.player, position.rolled, position.bid, position.winner = seat, DICE, NO_BID, NOBODY
    position.dice[seat] = hot(observation, setup.at.die, setup.sides)
    position.dice[1 - seat] = below(generator, setup.sides)
    for bid in range(DICE * setup.sides):
        if observation[setup.at.bids + bid]:
            position.bid = bid
            position.bids |= 1 << bid


class LiarsDice(Game):
    name = "liars_dice"
    title = "Liar's Dice"

    def move_names(self) -> list[str]:
        faces = range(1, self.options.sides + 1)
        return [f"bid {quantity}-{face}" for quantity in range(1, DICE + 1) for face in faces] + ["liar"]

    def outcome_names(self) -> list[str]:
        return [f"roll {face}" for face in range(1, self.options.sides + 1)]

    def observation_bounds(self) -> dict[str, Array]:
        sides = self.options.sides
        return {"seat": np.ones(self.players), "die": np.ones(sides), "bids": np.ones((DICE, sides))}

    def witnesses(self, position: Position) -> set[int]:
        return {position.rolled}

    def reveals(self, position: Position, name: str) -> bool:
        return position.player == OVER

    def rules_text(self) -> str:
        sides = self.options.sides
        return (
            f"Two players each roll one secret die with {sides} sides, and then take turns to bid. "
            f'"bid 2-1" claims that at least 2 of the dice show a 1. A {sides} counts as any face.\n\n'
            "A bid must beat the last: a larger quantity, or the same quantity of a higher face. "
            'Instead of bidding you may call "liar", and you win if the last bid was false. '
            "If it was true, you lose."
        )

    def describe(self, position: Position, seat: int | None) -> str:
        rolled = enumerate(position.dice[: position.rolled])
        dice = [
            str(face + 1) if seat in (None, owner) or position.player == OVER else "?"
            for owner, face in rolled
        ]
        bids = [name for bid, name in enumerate(self.move_names()) if position.bids >> bid & 1]
        return f"dice: {' '.join(dice)}\nbids: {', '.join(bids) or 'none'}"

    def draw(self, scene: layout.Scene) -> list[str]:
        sides, names = self.options.sides, self.move_names()
        made = [bid for bid in range(DICE * sides) if scene.position.bids >> bid & 1]
        columns = min(sides, 10)
        rows = -(-DICE * sides // columns)
        pitch = min(580 / columns, 300 / rows / 1.3)
        tiles = []
        for bid, name in enumerate(names[:-1]):
            x, y = bid % columns - (columns - 1) / 2, bid // columns - (rows - 1) / 2
            tile = draw_bid(bid, sides, made)
            tiles.append(
                svg.at(320 + x * pitch, 400 + y * pitch * 1.3, tile, scale=pitch / 100, data_target=name)
            )
        call = svg.slab(220, 64, art.GOLD, 11) + svg.text(0, 0, "Liar!", 32, art.INK)
        return [
            layout.pond(
                svg.text(320, 184, headline(scene, made), 28, art.WHITE),
                svg.text(320, 222, f"{sides}s count as any face", 20, art.FOAM),
                *tiles,
                svg.at(320, 600, call, data_target="liar", opacity=1 if made else 0.4),
            ),
            *layout.panels(scene, holding),
        ]


def headline(scene: layout.Scene, made: list[int]) -> str:
    if not made:
        return "No bid yet"
    quantity, face = divmod(made[-1], scene.options.sides)
    claim = f"at least two {face + 1}s" if quantity else f"at least one {face + 1}"
    if not scene.is_over:
        return f"The bid: {claim}"
    return f"{'A lie' if scene.position.winner == len(made) % 2 else 'True'}: {claim}"


def holding(scene: layout.Scene, seat: int) -> layout.Holding:
    """A seat's panel, with its die face down to whoever may not see it."""
    is_shown = scene.position.rolled > seat and (scene.sees_hand(seat) or scene.is_over)
    die = draw_die(int(scene.position.dice[seat]) + 1 if is_shown else None)
    return layout.Holding(art.badge(art.PAINTS[seat], seat), "", [die], 100)


def draw_bid(bid: int, sides: int, made: list[int]) -> str:
    """A bid's tile, in the colour of the seat that made it, and faint if the bidding passed it by."""
    quantity, face = divmod(bid, sides)
    return svg.group(
        svg.slab(88, 118, art.PAINTS[made.index(bid) % 2].fill if bid in made else art.FOAM, 16),
        svg.text(0, -32, f"{quantity + 1} x", 28, art.INK),
        svg.at(0, 20, draw_die(face + 1), scale=0.64),
        opacity=0.3 if made and bid < made[-1] and bid not in made else 1,
    )


def draw_die(number: int | None) -> str:
    cube = svg.slab(92, 92, art.WHITE if number else art.DEEP_WATER, 18, stroke=art.INK, stroke_width=4)
    if number is None or number > 6:
        return cube + svg.text(0, 0, number or "?", 52, art.INK if number else art.WHITE)
    pairs = [(24, -24), (24, 24), (24, 0)][: number // 2]
    pips = [(0, 0)] * (number % 2) + pairs + [(-x, -y) for x, y in pairs]
    return cube + "".join(svg.circle(x, y, 9, art.INK) for x, y in pips)
