"""At a first run, one core compiles the network's kernel, the largest, while another compiles the game."""

import contextlib
import io
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np
from numba.core import event

import frog_agents
from frog_agents.core.game_agents import agents_of
from frog_agents.core.sampling import sample
from frog_agents.networks import checkpoint, pretrained
from frog_envs import Batch, FrogError, Game
from frog_envs.engine import progress
from frog_envs.engine.cache import cache_is_writable
from frog_envs.engine.threads import thread_count
from frog_play.opponents import has_pretrained
from frog_train.cli.display import progress_bar
from frog_train.measure.evaluation import evaluate
from frog_train.workers import child
from frog_train.workers.pool import open_workers, spread

WarmUp = Callable[[Game], None]


def warm_up_network(game: Game) -> None:
    # A real observation would need the rules compiled. The kernel refuses this one, once it is compiled.
    blank, mask = np.zeros((1, game.observation_size), np.float32), np.ones((1, game.num_actions), np.int8)
    with contextlib.suppress(FrogError):
        frog_agents.load("pretrained", game).act_batch(blank, mask)


def warm_up_play(game: Game, agent: str = "random") -> None:
    evaluate(game, agent, "random", games=game.players)
    sample(np.ones((1, 1), np.float32), np.ones((1, 1), np.int8), np.random.default_rng(0))


def warm_up_training(game: Game) -> None:
    """All but the network's kernel: the baseline's play, torch, and the inputs that torch's network reads."""
    warm_up_play(game, agents_of(game).baseline)
    with progress_bar("loading torch"):
        from frog_agents.networks.building import network_from
        from frog_agents.networks.torch_runner import TorchRunner
    batch, network = Batch(game, 1, seed=0), network_from(checkpoint.read(pretrained.file_for(game)), game)
    TorchRunner(network).opinion(batch.observations.copy(), batch.masks.copy())


def warm_up_on_two_cores(game: Game, here: WarmUp, in_worker: WarmUp) -> None:
    """Run `here`, and if that has to compile, `in_worker` beside it. The two meet only in the cache.

    The worker starts a second or two later, so give it the shorter job.
    """
    if thread_count(None) < 2 or not has_pretrained(game):
        return
    with contextlib.ExitStack() as stack:
        starter = _WorkerStarter(game, in_worker, stack)
        with event.install_listener("numba:compile", starter):
            here(game)
        if starter.job and not starter.job.done():
            with progress_bar("compiling", in_logs=False) as show:
                while wait([starter.job], timeout=0.1).not_done:
                    if state := starter.state:
                        show(state.fraction, f"{state.function}: {state.step}")


class _WorkerStarter(event.Listener):
    """Starts the worker when this process first has to compile."""

    def __init__(self, game: Game, warm_up: WarmUp, stack: contextlib.ExitStack) -> None:
        self._task, self._stack = (warm_up, game), stack
        self.job: Any = None
        self.state: progress.Compilation | None = None

    def on_start(self, _: Any) -> None:
        if self.job is None and cache_is_writable():
            thread = self._stack.enter_context(ThreadPoolExecutor(1))
            workers = self._stack.enter_context(open_workers(1))
            results = spread(workers, _run_in_worker, [self._task], on_note=self._note)
            self.job = thread.submit(lambda: list(results))  # if it fails, this process compiles that too

    def on_end(self, _: Any) -> None:
        pass

    def _note(self, state: progress.Compilation | None) -> None:
        self.state = state


def _run_in_worker(task: tuple[WarmUp, Game]) -> None:
    warm_up, game = task
    with progress.shown_by(child.tell), contextlib.redirect_stderr(io.StringIO()):
        warm_up(game)
