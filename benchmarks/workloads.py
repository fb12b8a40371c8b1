"""The measurements. `python workloads.py NAME GAME SECONDS [SIZE]` makes one and prints it as JSON.

Each imports only what it needs, and runs once untimed, so that no compilation is counted.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

BATCH_SIZE = 1024
SIMULATIONS = 1000
EVAL_GAMES = 20_000
Figures = dict[str, float]


def per_second(work: Callable[[], int], seconds: float, prepare: Callable[[], Any] = lambda: None) -> float:
    """How much `work` says that it did, over the time in `work` alone."""
    prepare()
    work()
    done, spent, deadline = 0, 0.0, time.perf_counter() + seconds
    while not done or time.perf_counter() < deadline:
        prepare()
        began = time.perf_counter()
        done += work()
        spent += time.perf_counter() - began
    return done / spent


def aec_env(game: str) -> Any:
    if game == "connect_four":
        from pettingzoo.classic.connect_four import connect_four

        return connect_four.env()
    import frog_envs

    return getattr(frog_envs, f"{game}_v0").env()


def play_aec(env: Any, choose: Callable[[str, Any], int]) -> int:
    """Plays one game, and returns its decisions."""
    env.reset()
    steps = 0
    for agent in env.agent_iter():
        observation, _, terminated, truncated, _ = env.last()
        if terminated or truncated:
            env.step(None)
        else:
            env.step(choose(agent, observation))
            steps += 1
    return steps


def loop(game: str, seconds: float) -> Figures:
    env, rng = aec_env(game), random.Random(0)

    def choose(agent: str, observation: Any) -> int:
        return int(rng.choice(observation["action_mask"].nonzero()[0]))

    return {"rate": per_second(lambda: play_aec(env, choose), seconds)}


def batch(name: str, seconds: float, size: int = BATCH_SIZE) -> Figures:
    import frog_agents
    import frog_envs

    game = frog_envs.load(name)
    games, agent = frog_envs.Batch(game, size, seed=0), frog_agents.load("random", game, 0)
    actions = agent.act_batch(games.observations, games.masks)
    first_actions = actions.copy()

    def choose() -> None:
        actions[:] = agent.act_batch(games.observations, games.masks)

    def step() -> int:
        games.step(actions)
        return size

    rate = per_second(step, seconds, choose)
    tracemalloc.start()
    frog_envs.Batch(game, size, seed=0).step(first_actions)
    return {"rate": rate, "nanoseconds": 1e9 / rate, "bytes": tracemalloc.get_traced_memory()[1] / size}


def pgx_batch(name: str, seconds: float) -> Figures:
    import jax

    jax.config.update("jax_platforms", "cpu")
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    env = pgx.make(name)
    advance = jax.jit(jax.vmap(auto_reset(env.step, env.init)), donate_argnums=0)
    key, inputs = jax.random.key(0), ()
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, BATCH_SIZE))

    @jax.jit
    def draw(key: Any, masks: Any) -> Any:
        key, for_actions, for_resets = jax.random.split(key, 3)
        return key, (act_randomly(for_actions, masks), jax.random.split(for_resets, BATCH_SIZE))

    def choose() -> None:
        nonlocal key, inputs
        key, inputs = jax.block_until_ready(draw(key, state.legal_action_mask))

    def step() -> int:
        nonlocal state
        state = advance(state, *inputs)
        state.observation.block_until_ready()
        return BATCH_SIZE

    choose(), step()  # a stepped state's types may differ from a new one's, and so compile again
    return {"rate": per_second(step, seconds, choose)}


def frog(*words: object) -> dict[str, Any]:
    command = [sys.executable, "-m", "frog_train", *map(str, words), "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def train(game: str, seconds: float) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        result = frog(
            "train", game, "--minutes", seconds / 60, "--device", "cpu", "--out", Path(folder, "run")
        )
    return {"rate": result["steps"] / result["seconds"]}


def stock_train(game: str, seconds: float) -> Figures:
    import gymnasium
    from sb3_contrib import MaskablePPO

    class EverySeat(gymnasium.Env):
        """Each seat's decision is a learner's step, as in `frog train`."""

        def __init__(self) -> None:
            self.aec = aec_env(game)
            self.observation_space = self.aec.observation_space("player_0")["observation"]
            self.action_space = self.aec.action_space("player_0")

        def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
            self.aec.reset(seed=seed)
            self.seen = self.aec.last()[0]
            return self.seen["observation"], {}

        def step(self, action: Any) -> Any:
            self.aec.step(action)
            self.seen, next_movers_reward, terminated, truncated, _ = self.aec.last()
            return self.seen["observation"], -next_movers_reward, terminated, truncated, {}

        def action_masks(self) -> Any:
            return self.seen["action_mask"]

    MaskablePPO("MlpPolicy", EverySeat(), n_steps=64, device="cpu").learn(64)
    model, began = MaskablePPO("MlpPolicy", EverySeat(), seed=0, device="cpu"), time.perf_counter()
    while not model.num_timesteps or time.perf_counter() < began + seconds:
        model.learn(model.n_steps, reset_num_timesteps=False)
    return {"rate": model.num_timesteps / (time.perf_counter() - began)}


def evaluation(name: str, seconds: float) -> Figures:
    import frog_envs
    from frog_train import evaluate

    game = frog_envs.load(name)
    return {"rate": per_second(lambda: evaluate(game, "greedy", "random", games=EVAL_GAMES).games, seconds)}


def looped_evaluation(name: str, seconds: float) -> Figures:
    import frog_agents

    env = aec_env(name)
    agents = [frog_agents.load(agent, env.game, 0) for agent in ("greedy", "random")]

    def play() -> int:
        agents.reverse()
        seated = dict(zip(env.possible_agents, agents, strict=True))
        play_aec(env, lambda agent, observation: seated[agent].act(observation))
        return 1

    return {"rate": per_second(play, seconds)}


def search(name: str, seconds: float) -> Figures:
    import numpy as np

    import frog_agents
    import frog_envs
    from frog_envs.engine.threads import limited_to

    game, rng = frog_envs.load(name), np.random.default_rng(0)
    agent = frog_agents.load(f"ismcts:{SIMULATIONS}", game, 0)

    def play() -> int:
        state, searches = game.new_state(), 0
        state.play_chance(rng)
        while not state.is_over:
            seen = state.observe(state.player)
            searches += int(seen["action_mask"].sum() > 1)  # a forced move is not searched
            state.play(agent.act(seen))
            state.play_chance(rng)
        return searches * SIMULATIONS

    with limited_to(1):
        return {"rate": per_second(play, seconds)}


def openspiel_search(name: str, seconds: float) -> Figures:
    import pyspiel

    game, rollouts = pyspiel.load_game(name), pyspiel.RandomRolloutEvaluator(1, 0)
    bot = pyspiel.MCTSBot(game, rollouts, 2.0, SIMULATIONS, 1000, solve=False, seed=0, verbose=False)

    def play() -> int:
        state, simulations = game.new_initial_state(), 0
        while not state.is_terminal():
            root = bot.mcts_search(state)
            simulations += root.explore_count
            state.apply_action(root.best_child().action)
        return simulations

    return {"rate": per_second(play, seconds)}


def startup(name: str, seconds: float) -> Figures:
    command = [sys.executable, "-c", f"import frog_envs; frog_envs.{name}_v0.env().reset()"]

    def start() -> int:
        subprocess.run(command, check=True)
        return 1

    return {"seconds": 1 / per_second(start, 0)}


if __name__ == "__main__":
    workload, game_name, duration, *sizes = sys.argv[1:]
    print(json.dumps(globals()[workload](game_name, float(duration), *map(int, sizes))))
