"""The measurements. `python workloads.py SECONDS JOBS` makes those in a JSON list, and prints their figures.

Each imports only what it needs. All but the cold ones compile first, so that no compilation is counted.
Ours use only what the release in rows.py has too.
"""

import contextlib
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

BATCH_SIZE = 1024
SIMULATIONS = 1000
EVAL_GAMES = 12_000
TRAINING_TIME = 10  # as a multiple of the other measurements'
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
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {"rate": rate, "bytes": peak / size}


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


def train(game: str, seconds: float, network: str = "default") -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        recipe, is_older = Path(folder, "recipe.toml"), network == "first"
        recipe.write_text(f'game = "{game}"\n[train]\n' + "network_options = {}\n" * is_older)
        budget = ["--minutes", TRAINING_TIME * seconds / 60, "--evaluations", 0]  # its clock stops for those
        result = frog("train", "--config", recipe, *budget, "--device", "cpu", "--out", Path(folder, "run"))
    return {"rate": result["steps"] / result["seconds"]}


def gymnasium_id(game: str) -> str:
    return f"frog_envs:{game.title().replace('_', '')}-v0"


def single_view(game: str, seconds: float, opponent: str | None = None) -> Figures:
    import gymnasium

    env = gymnasium.make(gymnasium_id(game), opponent=opponent) if opponent else gymnasium.make(game)
    rng = random.Random(0)
    env.reset(seed=0)

    def play() -> int:
        (_, info), steps, ended = env.reset(), 0, False
        while not ended:
            action = rng.choice(info["action_mask"].nonzero()[0] if opponent else (0, 1))
            _, _, terminated, truncated, info = env.step(int(action))
            steps, ended = steps + 1, terminated or truncated
        return steps

    return {"rate": per_second(play, seconds)}


def vector_view(game: str, seconds: float, opponent: str) -> Figures:
    import gymnasium

    import frog_agents

    envs = gymnasium.make_vec(gymnasium_id(game), BATCH_SIZE, opponent=opponent, autoreset_mode="SameStep")
    agent, (seen, info) = frog_agents.load("random", envs.unwrapped.game, 0), envs.reset(seed=0)

    def step() -> int:
        nonlocal seen, info
        seen, *_, info = envs.step(agent.act_batch(seen, info["action_mask"]))
        return BATCH_SIZE

    for _ in range(20):  # past the openings, which have the most moves to rate
        step()
    return {"rate": per_second(step, seconds)}


def act(game: str, seconds: float, name: str) -> Figures:
    import frog_agents

    env, choices = aec_env(game), []
    agent = frog_agents.load(name, env.game, 0)
    env.reset(seed=0)
    for _ in range(5):
        play_aec(env, lambda _, seen: choices.append(seen) or agent.act(seen))
    choices = [seen for seen in choices if seen["action_mask"].sum() > 1]
    return {"rate": per_second(lambda: len([agent.act(seen) for seen in choices]), seconds)}


def random_games(name: str, seconds: float) -> Figures:
    """Drawing the moves counts here, as it does for OpenSpiel."""
    import frog_agents
    import frog_envs

    game = frog_envs.load(name)
    games, agent = frog_envs.Batch(game, BATCH_SIZE, 0, threads=1), frog_agents.load("random", game, 0)

    def step() -> int:
        games.step(agent.act_batch(games.observations, games.masks))
        return BATCH_SIZE

    return {"rate": per_second(step, seconds)}


def spiel_game(game: Any, choose: Callable[[Any], int], rng: random.Random) -> int:
    """Plays one game of OpenSpiel's, whose chance is uniform, and returns its decisions."""
    state, steps = game.new_initial_state(), 0
    while not state.is_terminal():
        is_decision = not state.is_chance_node()
        state.apply_action(choose(state) if is_decision else rng.choice(state.legal_actions()))
        steps += is_decision
    return steps


def openspiel_loop(name: str, seconds: float) -> Figures:
    import pyspiel

    game, rng = pyspiel.load_game(name), random.Random(0)

    def choose(state: Any) -> int:
        state.observation_tensor()
        return rng.choice(state.legal_actions())

    return {"rate": per_second(lambda: spiel_game(game, choose, rng), seconds)}


def openspiel_games(name: str, seconds: float) -> Figures:
    import pyspiel

    game, rng = pyspiel.load_game(name), random.Random(0)
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(2)]

    def play() -> int:
        states = [game.new_initial_state() for _ in range(100)]
        for state in states:
            pyspiel.evaluate_bots(state, bots, rng.getrandbits(30))
        return sum(state.move_number() - 2 for state in states)  # less the two rolls

    return {"rate": per_second(play, seconds)}


def evaluation(name: str, seconds: float) -> Figures:
    import frog_envs
    from frog_train import evaluate

    game = frog_envs.load(name)
    return {"rate": per_second(lambda: evaluate(game, "greedy", "random", games=EVAL_GAMES).games, seconds)}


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
    rng, searched = random.Random(0), []

    def choose(state: Any) -> int:
        legal = state.legal_actions()
        if len(legal) == 1:  # a forced move is not searched
            return legal[0]
        root = bot.mcts_search(state)
        searched.append(root.explore_count)
        return root.best_child().action

    def play() -> int:
        searched.clear()
        spiel_game(game, choose, rng)
        return sum(searched)

    return {"rate": per_second(play, seconds)}


def python_words(command: str, game: str) -> list[str]:
    """What follows `python` for each kind of start that is timed."""
    step = f"env = frog_envs.{game}_v0.env(); env.reset(); env.step(env.last()[0]['action_mask'].argmax())"
    return {
        "env": ["-c", f"import frog_envs; {step}"],
        "eval": ["-m", "frog_train", "eval", game, "pretrained", "--games", "20"],
        "train": ["-m", "frog_train", "train", game, "--steps", "10000"],
        "compile": ["-m", "frog_train", "compile", game],
    }[command]


def start(game: str, command: str, cache: str | None = None) -> Figures:
    """A new process's time, the most memory that it and its workers held, and whether it compiled."""
    import psutil

    variables, peak = os.environ | ({"FROG_CACHE_DIR": cache} if cache else {}), 0
    with tempfile.TemporaryFile("w+") as log:
        words, began = [sys.executable, *python_words(command, game)], time.perf_counter()
        process = subprocess.Popen(words, stdout=log, stderr=log, env=variables)
        root = psutil.Process(process.pid)
        with ThreadPoolExecutor(1) as thread:
            ended = thread.submit(lambda: (process.wait(), time.perf_counter()))
            while wait([ended], timeout=0.1).not_done:
                with contextlib.suppress(psutil.Error):  # one has just ended
                    family = [root, *root.children(recursive=True)]
                    peak = max(peak, sum(each.memory_info().rss for each in family))
        (status, finished), _ = ended.result(), log.seek(0)
        output = log.read()
    if status:
        raise SystemExit(output)
    return {"seconds": finished - began, "mebibytes": peak / 2**20, "compiled": "compiling;" in output}


def warm(game: str, seconds: float, command: str) -> Figures:
    figures = start(game, command)
    return start(game, command) if figures["compiled"] else figures


def cold(game: str, seconds: float, command: str) -> Figures:
    with tempfile.TemporaryDirectory() as cache:
        figures = start(game, command, cache)
        for later in ("env", "eval", "train") if command == "compile" else ():
            if start(game, later, cache)["compiled"]:
                raise SystemExit(f"{later} still compiled after frog compile")
    return figures


if __name__ == "__main__":
    duration, jobs = float(sys.argv[1]), json.loads(sys.argv[2])
    print(json.dumps([globals()[name](game, duration, *filter(None, [more])) for name, game, more in jobs]))
