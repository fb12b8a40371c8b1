"""Flip Over Frog as a PettingZoo AEC environment, for 2 to 4 players.

This tells of the default rules. `env.game.rules_text()` is true of any options, and docs/flip_over_frog.md
has the details.

## Rules

Each player secretly backs one of four colours of frog, and holds three secret tiles. The board has 4 x 4
cells, each with room for one face-up and one face-down tile. On a turn, use one tile and draw another.

- Place a frog face up where no frog is showing. That flips each neighbouring cell that its arrows point at: a
  `plus` points N, E, S and W, and a `cross` along the diagonals. A flipped tile turns over, and a flipped
  stack shows its other frog.
- Or play a snake, which eats a face-up frog. With only snakes in hand and no frog showing, discard one.

The deal ends when the next player cannot move. The colour with the most face-up frogs wins, among those that
players back. A shared lead brings one rematch, and after that the leaders share the win.

## Observations

A dict of `action_mask` and `observation`, which with two players has 198 numbers in [0, 1]. Colours and seats
are counted from the observer's own. `env.game.observation_fields` gives each field's slice: `face_up`,
`face_down`, `covered`, `hand`, `unseen`, `placed`, `raised`, `lowered`, `hand_sizes`, `pile`, `rematches`,
`colour`, `seat` and `to_move`.

## Actions

There are 145 actions. Action `16 * piece + cell` plays a piece on a cell, and 144 discards a snake. Cells run
row by row from a1. Pieces 0 and 1 are the `plus` and `cross` of the mover's colour, 2 to 7 those of the next
colours (round red, yellow, blue, green), and 8 is the snake. `env.game_state.move_name(action)` names one.

## Rewards

They come at the end, and sum to 0. A lone winner gets 1, and with two players the loser gets -1.

## Arguments

`render_mode`, `reward`, `on_illegal` and `max_cycles` are those of `frog_envs.env`. The rule options are
`players`, `tiles`, `snakes`, `hand`, `size`, `colours`, `rematches`, `memory` and `head_start`.
"""

from typing import Any

from frog_envs.aec import NamedEnv

__all__ = ["FlipOverFrogEnv", "env", "raw_env"]


class FlipOverFrogEnv(NamedEnv):
    __doc__ = __doc__
    game_id = "flip_over_frog_v0"


raw_env = FlipOverFrogEnv


def env(render_mode: str | None = None, *, on_illegal: str = "forfeit", **arguments: Any) -> FlipOverFrogEnv:
    """Flip Over Frog as a PettingZoo AEC environment. `help(raw_env)` tells of the game.

    Args:
        render_mode: None, "ansi", "rgb_array" or "human".
        on_illegal: What a masked action does: "forfeit" the game, or "raise", as it does in `raw_env`.
        **arguments: `reward` ("win" or "margin"), `max_cycles`, and rule options such as `players=3`.
    """
    return FlipOverFrogEnv(render_mode, on_illegal=on_illegal, **arguments)
