"""The race's network in compiled code."""

import numpy as np

from frog_agents.inference.compiled import Weights
from frog_agents.inference.residual import CompiledMlp
from frog_envs import Game
from frog_envs.engine.structs import Array

TYPICAL_COUNTS = {"flowers": 2, "cards": 2, "known": 1, "unseen": 4, "hand_sizes": 4, "pile": 16}


def gains(game: Game) -> Array:
    """What turns each entry of an observation into its count over a typical one."""
    fields, gain = game.observation_fields, np.ones(game.observation_size, np.float32)
    for name, typical in TYPICAL_COUNTS.items():
        gain[fields[name]] = game.observation_scale[fields[name]] / typical
    gain[fields["unseen"].start] /= 4  # mosquitoes are far the commonest card
    return gain


class CompiledRaceNetwork(CompiledMlp):
    upright_bias = True

    def _first_layer(self, weights: Weights, width: int) -> tuple[Array, Array]:
        """The gains and the leads are linear in the observation, so they fold into the matrix."""
        game, fields, size = self.game, self.game.observation_fields, self.game.observation_size
        matrix, bias = weights.layer("first", size + game.players - 1, width, upright_bias=True)
        matrix, for_leads = matrix[:size], matrix[size:]
        matrix[fields["cards"]][:2] += np.outer([1, -1], for_leads.sum(0))
        matrix[fields["hand_sizes"]][1:] -= for_leads
        return matrix * gains(game)[:, None], bias
