import numpy as np
import pytest
import torch

import frog_agents
import frog_envs
from frog_envs import FrogError
from network_support import Gru, Plain, Rater

GAME = frog_envs.load("flip_over_frog")


@pytest.mark.parametrize(("kind", "options"), [(Plain, [5]), (Gru, []), (Rater, [3])])
def test_a_network_from_elsewhere_plays_the_same_from_its_file(tmp_path, kind, options):
    network, state = kind(GAME, *options), GAME.new_state()
    state.play_chance(0)
    file = frog_agents.save_policy(network, tmp_path / "new" / "mine.safetensors")
    live, opened = (frog_agents.load(each, GAME).assess(state.observe(0)) for each in (network, file))
    assert np.array_equal(live[0], opened[0]) and live[1] == opened[1] and network.training


def test_a_built_in_network_keeps_its_name_and_sizes(tmp_path):
    file = frog_agents.save_policy(frog_agents.load("pretrained", GAME).network, tmp_path / "a.safetensors")
    assert frog_agents.load(file, GAME).policy.compiled().lookahead


def test_what_would_not_open_again_is_not_saved(tmp_path):
    class Scaled(Plain):
        def __init__(self, game, scale=1):
            super().__init__(game)
            self.scale = scale

        def forward(self, observations):
            return super().forward(observations * self.scale)

    file, spoilt = tmp_path / "mine.safetensors", Plain(GAME)
    grown, changed = Plain(GAME), Scaled(GAME)
    grown.extra, changed.scale = torch.nn.Linear(1, 1), 3
    torch.nn.init.constant_(spoilt.head.weight, torch.nan)
    for arguments, problem in [
        ((grown, file), "could not be opened again"),
        ((changed, file), "would give other outputs"),
        ((spoilt, file), "not finite"),
        ((Scaled(GAME, scale=torch.ones(1)), file), "must take only numbers"),
        ((Plain, file), "only an instance"),
        ((Plain(GAME), tmp_path / "mine.pt"), "must end in .safetensors"),
    ]:
        with pytest.raises(FrogError, match=problem):
            frog_agents.save_policy(*arguments)
    assert not list(tmp_path.iterdir())
