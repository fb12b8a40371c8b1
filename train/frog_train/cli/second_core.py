"""At a first run, a second core compiles the network's kernel, the largest, while this one does the rest."""

import contextlib
import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np
from numba.core import event

import frog_agents
from frog_envs import Batch, FrogError, Game
from frog_envs.engine import progress
from frog_envs.engine.cache import cache_is_writable
from frog_envs.engine.threads import thread_count
from frog_play.opponents import has_pretrained
from frog_train.cli.display import progress_bar
from frog_train.workers import child
from frog_train.workers.pool import open_workers, spread


class _Helper(event.Listener):
    """Starts a worker when this process first has to compile. The two meet only in the cache."""

    def __init__(self, game: Game, stack: contextlib.ExitStack) -> None:
        self._game, self._stack = game, stack
        self.job: Any = None
        self.state: progress.Compilation | None = None

    def on_start(self, _: Any) -> None:
        if self.job is None and cache_is_writable() and has_pretrained(self._game):
            thread = self._stack.enter_context(ThreadPoolExecutor(1))
            workers = self._stack.enter_context(open_workers(1))
            results = spread(workers, _compile_network, [self._game], on_note=self._note)
            self.job = thread.submit(list, results)  # if it fails, this process compiles that too

    def on_end(self, _: Any) -> None:
        pass

    def _note(self, state: progress.Compilation | None) -> None:
        self.state = state


@contextlib.contextmanager
def network_on_second_core(game: Game, is_used: bool) -> Iterator[None]:
    """Around the start of a command that steps a batch and, if `is_used`, the game's own network."""
    if not is_used or thread_count(None) < 2:
        yield
        return
    with contextlib.ExitStack() as stack:
        helper = _Helper(game, stack)
        with event.install_listener("numba:compile", helper):
            yield
        if helper.job:
            batch = Batch(game, 1, seed=0)
            batch.step(batch.masks.argmax(axis=1))
            with progress_bar("compiling", in_logs=False) as show:
                while wait([helper.job], timeout=0.1).not_done:
                    if state := helper.state:
                        show(state.fraction, f"{state.function}: {state.step}")


def _compile_network(game: Game) -> None:
    # A real observation would need the rules compiled. The kernel refuses this one, once it is compiled.
    blank, mask = np.zeros((1, game.observation_size), np.float32), np.ones((1, game.num_actions), np.int8)
    with (
        progress.shown_by(child.tell),
        contextlib.redirect_stderr(io.StringIO()),
        contextlib.suppress(FrogError),
    ):
        frog_agents.load("pretrained", game).act_batch(blank, mask)
