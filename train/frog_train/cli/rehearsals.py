"""Brief runs of the commands, which leave in the cache all the code that those need."""

import contextlib
import importlib.util
import io
import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np

from frog_agents import afterstates
from frog_agents.core.game_agents import agents_of
from frog_agents.naming.spec import AgentSpec
from frog_envs import Batch, FrogError, Game
from frog_envs.worlds.resampling import NoWorldError, resampled
from frog_play.opponents import built_in_opponents
from frog_train import cli
from frog_train.measure import solving
from frog_train.workers import child

Commands = Iterator[list[object]]
_SHARED_BATCH = 1024  # games: enough that two threads share them
# Rules under which a built-in game's agents call other code: a board of over 16 cells, and any changed race.
_OTHER_RULES = {"flip_over_frog": ["--rule=size=5"], "mosquito_race": ["--rule=bonus=1"]}


class Rehearsal(NamedTuple):
    """`game_words` name the game and its rules, as a command takes them."""

    commands: Callable[[Game, list[str], Path], Commands]
    game: Game
    game_words: list[str]

    def run(self, on_command: Callable[[str], None]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            for words in self.commands(self.game, self.game_words, Path(folder)):
                on_command(f"{words[0]} {self.game.name}")
                errors = io.StringIO()
                with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(errors):
                    status = cli.main(list(map(str, words)))
                if status == cli.MISTAKE:
                    raise FrogError(f"{self.game.name}: {errors.getvalue().splitlines()[-1]}")


def networks(game: Game, game_words: list[str], folder: Path) -> Commands:
    for agent in _agents(game, trained=True):
        rival = "pretrained" if agent == "master" else "random"  # against which games reach their last tiles
        yield ["eval", *game_words, agent, rival, "--games", game.players]
    if importlib.util.find_spec("torch"):  # the light install has none
        briefly = ["--steps", 1, "--evaluations", 0, "--device", "cpu"]
        for run, choice in ((folder / "usual", []), (folder / "mlp", ["--network", "mlp"])):
            yield ["train", *game_words, *choice, *briefly, "--out", run]
            measures = ["--games", game.players, "--out", run.with_suffix(".attack")]
            yield ["exploit", *game_words, run, *briefly, *measures]
        if agents_of(game).belief:
            afterstates(game, (batch := Batch(game, 1, 0)).observations, batch.masks)
            yield ["train", *game_words, "--network", "afterstate", *briefly, "--out", folder / "afterstate"]
        if other_rules := _OTHER_RULES.get(game.name):
            yield ["train", game.id, *other_rules, *briefly, "--out", folder / "other"]


def scripts_and_luck(game: Game, game_words: list[str], folder: Path) -> Commands:
    record = folder / "games.jsonl"
    for agent in _agents(game, trained=False):
        yield ["eval", *game_words, agent, "--games", game.players, "--record", record]
    yield ["eval", *game_words, "random", "--games", 8 * game.players, "--adjust-luck"]
    yield ["review", record]


def rules(game: Game, game_words: list[str], folder: Path) -> Commands:
    yield ["check", *game_words, "--games", 4]
    with contextlib.redirect_stderr(io.StringIO()):
        batch = Batch(game, _SHARED_BATCH, seed=0)
        batch.step(batch.masks.argmax(axis=1))
        batch.global_states()
        solving.rehearse(game)
        dealt = game.new_state()
        dealt.play_chance(np.random.default_rng(0))
        with contextlib.suppress(NoWorldError):
            resampled(dealt, 0, 0)


REHEARSED = (networks, scripts_and_luck, rules)  # the longest first


def _agents(game: Game, trained: bool) -> list[str]:
    """One of each kind that the game has, with the shortest of searches."""
    specs = (AgentSpec.parse(name) for name in built_in_opponents(game))
    brief = (replace(spec, simulations=min(spec.simulations, 2)) for spec in specs)
    return list(dict.fromkeys(str(spec) for spec in brief if spec.uses_policy == trained))


def rehearse_in_worker(rehearsal: Rehearsal) -> None:
    # An image that is built on one core may run on many.
    os.environ["NUMBA_NUM_THREADS"] = "2"
    numba.config.reload_config()
    rehearsal.run(child.tell)
