"""What the library relies on in a user's network when it trains."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
from torch import nn

import frog_agents
import frog_envs
import frog_train
from frog_agents.networks import checkpoint
from frog_envs import FrogError
from frog_train.runs.request import requested_recipe
from frog_train.selfplay import learner
from frog_train.selfplay.sarsa import Sarsa
from network_support import Noisy, Plain, float64_default, generator_states, giving
from training_support import briefly, weights

RACE = frog_envs.load("mosquito_race")
pytestmark = pytest.mark.usefixtures("short_finals")


def train(network, **changes):
    return frog_train.train(RACE, network=network, **briefly(**{"steps": 600} | changes))


class RandomTable(Plain):
    def __init__(self, game):
        super().__init__(game)
        self.mixer = torch.randn(game.observation_size, game.observation_size)
        for weight in (self.head.weight, self.critic.weight):  # which hides the table until it has trained
            nn.init.zeros_(weight)

    def forward(self, observations):
        return super().forward(observations @ self.mixer)


class UnsavedMean(Plain):
    mean = 0

    def forward(self, observations):
        if self.training:
            self.mean = observations.mean(0)
        return super().forward(observations - self.mean)


class Unsavable(Plain):
    def get_extra_state(self):
        return {"notes": 1}


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        (RandomTable, "saved and opened again.*register_buffer"),
        (UnsavedMean, "saved and opened again"),
        (Unsavable, "saving and opening it raised"),
        (giving(lambda a, v: (a, v - v.mean())), "depend on the other rows"),
        (giving(lambda a, v: (a, v.tanh().mul_(2))), "a gradient step raised"),
    ],
)
def test_a_fault_is_named_before_training(network, cause):
    with pytest.raises(FrogError, match=cause):
        train(network, seed=1)
    assert not Path("runs").exists()


def test_a_table_that_opening_draws_again_is_no_fault():
    assert train(RandomTable, seed=0).steps >= 600


def test_a_network_is_tried_on_the_device_that_it_will_use(monkeypatch):
    monkeypatch.setattr(learner, "choose_device", lambda _: torch.device("meta"))
    with pytest.raises(FrogError, match="on meta, a tensor that it keeps must be a parameter or a buffer"):
        train(RandomTable)


class Habits(Plain):
    """It edits its input, has a bfloat16 layer, and keeps a table that grows with the rows."""

    def __init__(self, game):
        super().__init__(game)
        self.body.bfloat16()
        self.table = torch.ones(0, 1)

    def forward(self, observations):
        observations -= 0.5
        if len(self.table) < len(observations):
            self.table = torch.ones(len(observations), 1)
        hidden = self.body(observations.bfloat16()).float() * self.table[: len(observations)]
        return self.head(hidden), self.critic(hidden)[:, 0]


@pytest.mark.parametrize("algorithm", ["ppo", "maskable_ppo"])
def test_common_habits_train_and_resume(algorithm):
    run = train(Habits, algorithm=algorithm, learning_rate=1e-12, games=128, rollout=8, batch_size=64)
    assert run.metrics[-1]["approx_kl"] < 1e-6  # the update saw what the rollout did
    assert frog_train.resume(run.out, steps=100).agent().network.body.weight.dtype == torch.bfloat16


def test_outputs_that_stop_being_finite_stop_the_run():
    with pytest.raises(FrogError, match=r"diverged.*Wrong gave values that are not finite"):
        train(giving(lambda a, v: (a, v / (len(v) != 32))))


@pytest.mark.parametrize("setting", [float64_default, torch.no_grad, torch.inference_mode])
@pytest.mark.parametrize("more", [{"network": Noisy}, {"network": "own", "algorithm": "maskable_ppo"}])
def test_torchs_global_settings_change_nothing(setting, more):
    frog_train.resume(train(out="plain", **more).out, steps=1)
    with setting():
        before = torch.get_default_dtype(), torch.is_grad_enabled(), generator_states()
        frog_train.resume(train(out="set", **more).out, steps=1)
        assert (torch.get_default_dtype(), torch.is_grad_enabled(), generator_states()) == before
    assert weights(Path("set")) == weights(Path("plain"))


def test_two_trainings_at_once_equal_one_alone():
    alone, before = train(Noisy, out="alone", steps=2000), generator_states()
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(lambda out: train(Noisy, out=out, steps=2000), "ab"))
    assert [weights(run.out) for run in runs] == [weights(alone.out)] * 2
    assert generator_states() == before


def test_one_game_is_learnt_from_under_a_simulated_cudnn():
    class Recurrent(Plain):
        def forward(self, observations):
            if torch.is_grad_enabled() and torch.backends.cudnn.enabled and not self.training:
                raise RuntimeError("cudnn RNN backward can only be called in training mode")
            return super().forward(observations)

    assert train(Recurrent, games=1, batch_size=4, steps=12).steps == 12
    assert torch.backends.cudnn.enabled


@pytest.mark.parametrize(("device", "wanted"), [("cpu", True), ("mps", False)])
def test_no_second_thread_learns_on_mps(device, wanted):
    sarsa = Sarsa(requested_recipe("flip_over_frog", None, None, {"threads": 2, "device": "cpu"}))
    sarsa.device = torch.device(device)
    assert sarsa.overlaps is wanted


def test_a_class_from_a_spawned_worker_is_its_scripts(monkeypatch):
    spawned = type("Spawned", (Plain,), {"__module__": "__mp_main__"})
    run = train(spawned)
    policy, settings = run.out / checkpoint.FILE_NAME, run.out / "settings.toml"
    saved = checkpoint.read(policy)
    assert saved.network.name == "python:__main__:Spawned"
    # Some stored runs hold the worker's own name for the script.
    as_stored = saved.network._replace(name="python:__mp_main__:Spawned")
    policy.write_bytes(checkpoint.to_bytes(RACE, as_stored, saved.weights))
    settings.write_text(settings.read_text().replace("__main__", "__mp_main__"))
    spawned.__qualname__ = "Gone"
    with pytest.raises(FrogError, match=r"from a script or notebook.*--import MODULE"):
        frog_agents.load(policy, RACE)
    spawned.__qualname__, spawned.__module__ = "Spawned", "study"
    assert type(frog_agents.load(policy, RACE).network) is spawned
    assert train(spawned, start_from=policy).steps >= 600
    assert frog_train.resume(run.out, steps=1).steps > run.steps
