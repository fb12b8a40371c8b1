"""The play of `discretion` in torch alone, which can run on a GPU and be exported to ONNX."""

import numpy as np
import torch
from torch import Tensor, nn

from frog_agents.games.flip_over_frog.discretion import LEAST_LOGIT, LEAST_SHARE, rounds_by_tiles
from frog_agents.networks.network import MASKED
from frog_envs import Game
from frog_envs.engine.structs import Array
from frog_pickles import portable


@portable
class DiscretionTensors(nn.Module):
    # By supposed colour, counted on from the mover's: where each entry and action of its view comes from.
    entries: Tensor
    actions: Tensor
    own_actions: Tensor  # the other way
    tiles_left: Tensor  # an observation times this
    rounds: Tensor

    def __init__(self, game: Game, discretion: int) -> None:
        super().__init__()
        self.colours, rounds = game.options.colours, rounds_by_tiles(game, discretion)
        self.most_rounds, tiles = int(rounds.max()), np.zeros(game.observation_size, np.float32)
        for field in (game.observation_fields[name] for name in ("pile", "hand_sizes")):
            tiles[field] = game.observation_scale[field]
        actions = np.array([_recoloured_actions(game, offset) for offset in range(self.colours)])
        tables = {
            "entries": np.array([_recoloured_entries(game, offset) for offset in range(self.colours)]),
            "actions": actions,
            "own_actions": actions.argsort(axis=1),
            "tiles_left": tiles,
            "rounds": rounds,
        }
        for name, table in tables.items():
            self.register_buffer(name, torch.tensor(table), persistent=False)

    def supposed(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """In place of each row, one for each colour that its mover might have."""
        return observations[:, self.entries].flatten(0, 1), masks[:, self.actions].flatten(0, 1)

    def as_own(self, ratings: Tensor) -> Tensor:
        """The ratings of the `supposed` rows, by row, colour and the mover's action."""
        by_colour = ratings.unflatten(0, (-1, self.colours))
        return by_colour.gather(2, self.own_actions.expand_as(by_colour))

    def forward(self, observations: Tensor, masks: Tensor, logits: Tensor) -> Tensor:
        """The mover's discreet logits, from the plain ones of every colour."""
        tiles = (observations @ self.tiles_left).round().long()
        rounds, legal = self.rounds[tiles.clamp(max=len(self.rounds) - 1)][:, None], (masks != 0).float()
        leads = (logits - logits.amax(2, keepdim=True)) / rounds[:, None]
        liking, shares = leads.clamp(min=LEAST_LOGIT).exp(), legal
        for done in range(1, self.most_rounds):
            liked = shares[:, None] * liking
            seen = (liked / liked.sum(2, keepdim=True)).mean(1).clamp(min=LEAST_SHARE) * legal
            shares = torch.where(done < rounds, seen, shares)
        return torch.where(masks != 0, shares.clamp(min=LEAST_SHARE).log() + leads[:, 0], MASKED)


def _recoloured_actions(game: Game, offset: int) -> Array:
    setup, actions = game.engine.setup, np.arange(game.num_actions)
    frogs = actions[: setup.colours * setup.moves_per_colour]
    frogs[:] = np.roll(frogs, -offset * setup.moves_per_colour)
    return actions


def _recoloured_entries(game: Game, offset: int) -> Array:
    colours, entries = game.options.colours, np.arange(game.observation_size)
    field = {name: entries[where] for name, where in game.observation_fields.items()}
    by_colour = [
        *(field[name].reshape(colours, -1) for name in ("face_up", "face_down")),
        *(field[name][:-1].reshape(colours, -1) for name in ("hand", "unseen")),
        *(field[name].reshape(-1, colours).T for name in ("placed", "raised", "lowered")),
    ]
    for part in by_colour:
        part[:] = np.roll(part, -offset, axis=0)
    field["colour"][:] = np.roll(field["colour"], offset)
    return entries
