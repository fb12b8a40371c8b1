"""Flip Over Frog, told to people."""

from collections.abc import Sequence
from typing import Any, ClassVar, cast

import numpy as np

from frog_envs import State
from frog_envs.drawing import art
from frog_envs.games.flip_over_frog.game import FlipOverFrog
from frog_envs.games.flip_over_frog.names import cells, pieces, tiles
from frog_envs.games.flip_over_frog.options import COLOURS, DIRECTIONS
from frog_envs.games.flip_over_frog.position import NO_COLOUR
from frog_envs.wording import listed
from frog_play.frames import Frame
from frog_play.guides import Choice, Guide, mid_sentence

DISCARD = "discard snake"


class FlipOverFrogGuide(Guide):
    variants: ClassVar[dict[str, dict[str, Any]]] = {
        "Classic": {},
        "Fair to both seats": {"head_start": 1},
        "Rotating tiles": {"tiles": "rotating"},
        "From memory": {"memory": False},
    }

    def prompt(self, state: State) -> str:
        if state.legal_moves() == [DISCARD]:
            return "No frog is face up, so you must discard a snake."
        return "Pick a tile, then a cell."

    def reminders(self, state: State, seat: int) -> list[str]:
        colour = state.position.colour[seat]
        return [] if colour == NO_COLOUR else [f"You back {COLOURS[colour]}."]

    def choice(self, state: State, move: str, names: Sequence[str]) -> Choice:
        if move == DISCARD:
            return Choice(move, "Discard a snake")
        game, cell_names = state.game, cells(state.game.options)
        tile, cell, *turns = move.split()
        reach = int(game.engine.setup.reach[divmod(game.engine.step_of[move], len(cell_names))])
        occupied = int(np.bitwise_or.reduce(state.position.up | state.position.down))
        touches = [name for bit, name in enumerate(cell_names) if (reach & occupied) >> bit & 1]
        return Choice(move, move, tile, int(turns[0][1:]) if turns else 0, cell, touches)

    def narrate(self, frame: Frame, names: Sequence[str], viewer: int | None) -> str:
        options, position = frame.state.game.options, frame.state.position
        if frame.mover is None:
            if position.rematches_left < options.rematches:
                return "The rematch begins, with new colours and tiles."
            return "Colours and tiles are dealt."
        deed = _deed(frame.steps[0].name) if options.memory or viewer is None else "took a turn"
        told = f"{names[frame.mover]} {deed}."
        if frame.tied:
            counts = [
                f"{mid_sentence(who)} had {int(position.up[colour]).bit_count()} {COLOURS[colour]}"
                for who, colour in zip(names, position.colour, strict=False)
            ]
            if ahead := options.head_start_of(0, position.rematches_left):
                counts[0] += f" with a head start of {ahead}"
            told += f" A tie: {listed(counts)}. A rematch follows."
        return told

    def colour(self, state: State, seat: int) -> str:
        backed = int(state.position.colour[seat])
        return art.FAINT_INK if backed == NO_COLOUR else art.PAINTS[backed].fill

    def legend(self, state: State) -> list[str]:
        options, held = state.game.options, state.position.hands[state.player]
        ways: dict[str, list[str]] = {}
        for piece in pieces(options):
            if held[piece.tile] and piece.arrows:
                arrows = " ".join(arrow for arrow in DIRECTIONS if arrow in piece.arrows)
                way = f"r{piece.turns} {arrows}" if piece.turns else arrows
                ways.setdefault(tiles(options)[piece.tile], []).append(way)
        return [f"{tile} flips {'; '.join(each)}" for tile, each in ways.items()]

    def tied_table(self, before: State, step: str, after: State) -> State | None:
        if after.position.rematches_left == before.position.rematches_left:
            return None
        return cast(FlipOverFrog, before.game).end_of_deal(before, step)


def _deed(move: str) -> str:
    if move == DISCARD:
        return "discarded a snake"
    tile, cell, *turns = move.split()
    return f"sent a snake to {cell}" if tile == "snake" else f"played {' '.join([tile, *turns])} on {cell}"
