"""The network for Flip Over Frog: it rates the table that each legal move would leave.

It weighs the mover's colour against each other colour, with one set of weights for all. That gives a chance
to win for each set of colours that the rivals may back, and a guess from their moves and the table says
how likely each set is. Its inputs are counts, which turning or mirroring the board does not change.
"""

import itertools
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from frog_agents.games.flip_over_frog.constants import CLUES, assignments_of, guess_layout
from frog_agents.games.flip_over_frog.discretion import rounds_by_tiles
from frog_agents.games.flip_over_frog.discretion_tensors import DiscretionTensors
from frog_agents.games.flip_over_frog.features.describer import FeatureDescriber
from frog_agents.games.flip_over_frog.features.layout import count_units
from frog_agents.inference.dense import layer_widths
from frog_agents.networks.afterstate_network import AfterstateInputs
from frog_agents.networks.network import MoveRater, dense
from frog_envs import Game
from frog_envs.engine.structs import Array


class Counts(AfterstateInputs):
    """The features as whole counts. The `units` hold each count's usual value, and a usual step from it."""

    table_units: Tensor
    colour_units: Tensor

    def __init__(self, game: Game, lookahead: bool) -> None:
        super().__init__(FeatureDescriber(game, lookahead, is_scaled=False))
        for name, units in zip(("table_units", "colour_units"), count_units(game, lookahead), strict=True):
            self.register_buffer(name, torch.tensor(units), persistent=False)

    def by_colour(self, observations: Tensor, rows: Tensor, actions: Tensor) -> Iterator[tuple[Tensor, ...]]:
        """For some of the moves at a time: their rows, the table's counts, and each colour's (own first)."""
        first, size, colours = (
            len(self.table_units),
            len(self.colour_units),
            self.describer.game.options.colours,
        )
        for part, counts in self.in_parts(observations, rows, actions):
            by_colour = counts[:, first : first + colours * size].unflatten(1, (colours, size))
            yield part, counts[:, :first].contiguous(), by_colour.transpose(0, 1).contiguous()


class FrogNetwork(MoveRater):
    clues: Tensor
    guess_units: Tensor
    backs: Tensor
    in_play: Tensor
    set_of: Tensor
    colours_of: Tensor

    def __init__(
        self, game: Game, width: int, depth: int, lookahead: bool = False, discretion: int = 1
    ) -> None:
        super().__init__(game)
        is_discreet = rounds_by_tiles(game, discretion).max() > 1
        self.discretion = DiscretionTensors(game, discretion) if is_discreet else None
        self.players, self.colours, self.lookahead = game.players, game.options.colours, lookahead
        self.describer = describer = Counts(game, lookahead)
        # The clues are linear in the observation, so one matrix gives them all.
        self.constant("clues", self._clues(torch.tensor(game.observation_scale).diag()).flatten(1))
        self._list_assignments()
        units, guess_width = guess_layout(game, lookahead)
        self.constant("guess_units", units.T)
        self.clues_in, self.guess_out = dense(len(units), guess_width), dense(guess_width, 1, 0.1)
        self.table_in = dense(len(describer.table_units), width, 0.5)
        self.own_in = dense(len(describer.colour_units), width, 0.5)
        self.rival_in = dense(len(describer.colour_units), width, 0.5)
        self.backing_in = dense(self.players - 1, width, 0.5)
        widths = layer_widths(width, depth)
        self.layers = nn.ModuleList(itertools.starmap(dense, itertools.pairwise(widths)))
        self.chance_out = dense(widths[-1], 1, 0.1)

    def _list_assignments(self) -> None:
        colours, sets, set_of = assignments_of(self.game)
        one_hot = np.eye(self.colours - 1)
        self.constant("backs", one_hot[colours].reshape(len(colours), -1))
        self.constant("in_play", one_hot[sets].sum(1))
        self.constant("set_of", np.eye(len(sets))[set_of])
        self.register_buffer("colours_of", torch.tensor(colours), persistent=False)

    def forward(self, observations: Tensor) -> tuple[Tensor, ...]:
        """Only legal moves can be rated, so the logits come masked."""
        return self.masked(observations, self.describer.tensors.counts.legal(observations))

    def ratings_and_logits(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        if self.discretion is None:
            return super().ratings_and_logits(observations, masks)
        ratings = self.discretion.as_own(self.ratings(*self.discretion.supposed(observations, masks)))
        return ratings[:, 0], self.discretion(observations, masks, self.logits(ratings, masks[:, None]))

    @property
    def world_classes(self) -> int:  # type: ignore[override]
        return len(self.colours_of)

    def labels(self, positions: Array) -> Array:
        seats = (positions["player"][:, None] + np.arange(self.players)) % self.players
        colours = np.take_along_axis(positions["colour"], seats, 1)
        backed = (colours[:, 1:] - colours[:, :1]) % self.colours - 1
        return (backed[:, None] == self.colours_of.cpu().numpy()).all(2).argmax(1)

    def guess(self, observations: Tensor) -> Tensor:
        """A logit for each assignment of colours to the rivals."""
        clues = (observations @ self.clues).reshape(-1, CLUES)
        if self.lookahead:
            usual, step = self.guess_units
            clues = (torch.cat([clues, self._as_it_stands(observations)], 1) - usual) / step
        suspicions = self.guess_out(self.clues_in(clues).relu_())
        return suspicions.reshape(-1, self.backs.shape[1]) @ self.backs.T

    def _as_it_stands(self, observations: Tensor) -> Tensor:
        """For each row, rival and other colour: that colour's counts, the own colour's and the table's."""
        rows = torch.arange(observations.shape[0], device=observations.device)
        no_move = torch.full_like(rows, self.game.num_actions)
        parts = [
            torch.cat([colours[1:], torch.cat([colours[0], table], 1).expand(self.colours - 1, -1, -1)], 2)
            for _, table, colours in self.describer.by_colour(observations, rows, no_move)
        ]
        return torch.cat(parts, 1).transpose(0, 1)[:, None].expand(-1, self.players - 1, -1, -1).flatten(0, 2)

    def _clues(self, counts: Tensor) -> Tensor:
        """What hints that a rival backs a colour: row, rival, colour, clue."""
        field = {name: counts[:, where] for name, where in self.fields.items()}
        deeds = torch.stack([field["placed"], field["raised"], field["lowered"]], 2)
        deeds = deeds.unflatten(1, (self.players, self.colours))[:, 1:]
        others = deeds[:, :, 1:]
        frogs = torch.stack([field["face_up"], field["face_down"]], 2).unflatten(1, (self.colours, -1)).sum(2)
        clues = [
            others / 4,
            (others - deeds.mean(2, keepdim=True)) / 2,
            (others - others.mean(2, keepdim=True)) / 2,
            frogs[:, None, 1:].expand(-1, self.players - 1, -1, -1) / 3,
        ]
        return torch.cat(clues, 3)

    def rate(
        self, observations: Tensor, rows: Tensor, actions: Tensor, labels: Tensor | None = None
    ) -> Tensor:
        return self._rate(observations, rows, actions, self.guess(observations), labels)

    def rate_played(
        self, observations: Tensor, actions: Tensor, labels: Tensor, hindsight: bool
    ) -> tuple[Tensor, dict[str, Tensor]]:
        guess, rows = self.guess(observations), torch.arange(len(actions), device=actions.device)
        ratings = self._rate(observations, rows, actions, guess, labels if hindsight else None)
        return ratings, {"guess_loss": nn.functional.cross_entropy(guess, labels)}

    def _rate(
        self, observations: Tensor, rows: Tensor, actions: Tensor, guess: Tensor, labels: Tensor | None
    ) -> Tensor:
        beliefs = guess.detach().softmax(1)  # the guess learns from the true colours alone
        backing = (beliefs @ self.backs).unflatten(1, (self.players - 1, -1)).permute(2, 0, 1).contiguous()
        weights, chances = self._first_layer(), []
        for part, table, colours in self.describer.by_colour(observations, rows, actions):
            rivals, backed = colours[1:], backing.index_select(1, part)
            if labels is None:
                pairs = self._pairs(weights, table, colours[0], rivals, backed)
                if self.players > 2:  # with one rival, each set is one colour
                    pairs = (self.in_play @ pairs.flatten(1)).unflatten(1, (-1, pairs.shape[2]))
                chances.append((self._chance(pairs) * (beliefs.index_select(0, part) @ self.set_of).T).sum(0))
            else:
                true = self.colours_of[labels[part]].T, torch.arange(len(part), device=part.device)
                pairs = self._pairs(weights, table, colours[0], rivals[true], backed[true])
                chances.append(self._chance(pairs.sum(0)))
        return (self.players * torch.cat(chances) - 1) / (self.players - 1)

    def _first_layer(self) -> list[Tensor]:
        """Its bias and matrices for whole counts: scaling these is far less work than scaling the counts."""
        layers = (self.table_in, self.own_in, self.rival_in)
        units = (self.describer.table_units, self.describer.colour_units, self.describer.colour_units)
        bias, matrices = self.backing_in.bias, []
        for layer, (usual, step) in zip(layers, (each.T for each in units), strict=True):
            matrices.append((layer.weight / step).T)
            bias = bias + layer.bias - usual @ matrices[-1]
        return [bias, *matrices]

    def _pairs(
        self, weights: list[Tensor], table: Tensor, own: Tensor, rivals: Tensor, backing: Tensor
    ) -> Tensor:
        """The first layer, which weighs the mover's colour against another: by that colour, then move."""
        bias, for_table, for_own, for_rival = weights
        shared = torch.addmm(bias, table, for_table).addmm_(own, for_own)
        pairs = (rivals.flatten(0, 1) @ for_rival).addmm_(backing.flatten(0, 1), self.backing_in.weight.T)
        return pairs.unflatten(0, (rivals.shape[0], -1)).add_(shared).relu_()

    def _chance(self, hidden: Tensor) -> Tensor:
        """The chance to win against a set of colours, from the sum of their first layers."""
        for layer in self.layers:
            hidden = layer(hidden).relu_()
        return self.chance_out(hidden)[..., 0].sigmoid()
