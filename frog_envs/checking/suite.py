"""Plays random games with every index checked, and keeps the shortest that fails each check."""

import contextlib
import itertools
import json
import random
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from frog_envs.batch import Batch
from frog_envs.checking import leaks, positions
from frog_envs.checking.faults import CHECKS, CheckError, CheckReport, FailedError, Fault, require
from frog_envs.definition import (
    DEAL_SECRETS,
    checked_feature_names,
    has_move_features,
    members_of,
    require_compiled,
)
from frog_envs.engine.checked import uncompiled
from frog_envs.engine.compile_errors import CompileError
from frog_envs.engine.generator import new_generators, seed_states
from frog_envs.engine.limits import TOO_LONG
from frog_envs.engine.structs import CHANCE, new_structs
from frog_envs.errors import RulesError, shown, whole_number
from frog_envs.game import Game
from frog_envs.histories import dealt
from frog_envs.registry import as_game
from frog_envs.rewards import warn_if_seats_always_tie
from frog_envs.state import State

GAMES_PLAYED = 100
_STEPS_CHECKED = 1000  # in one game; the rest of a longer one is only played
_EACH_POSITION = (
    positions.masks,
    positions.chance,
    positions.returns,
    positions.observations,
    positions.copies,
)


def check(game: Game | str, *, games: int = GAMES_PLAYED, seed: int = 0) -> CheckReport:
    """Test a game's rules on random games. docs/own_games.md lists the checks.

    Args:
        game: A game, or its name.
        games: How many games each check plays.
        seed: Chooses those games.

    Returns:
        What was tried, if all is well.

    Raises:
        CheckError: With the shortest game found that fails each check.
    """
    games, seed = whole_number("games", games, 1), whole_number("seed", seed, 0)
    suite = _Suite(as_game(game), seed)
    report = suite.run(games)
    if report.faults:
        raise CheckError(report)
    warn_if_seats_always_tie(suite.game)
    return report


class _Suite:
    def __init__(self, game: Game, seed: int) -> None:
        # A game of its own, since faulty rules may spoil its setup.
        self.game, self.rng = type(game)(game.rules), random.Random(seed)
        self.game.engine.check_bounds()
        self.cases, self.faults = dict.fromkeys(CHECKS, 0), dict[str, Fault]()
        members = members_of(type(game))
        self.deal_secrets = members.get("deal_secrets")
        self.move_features = members.get("move_features")
        self.feature_names = checked_feature_names(game, members) if has_move_features(game) else []
        if self.deal_secrets or self.feature_names:
            require_compiled(game.name, members, "deal_secrets", DEAL_SECRETS)
        if not self.feature_names:
            del self.cases["features"]
        self.is_endless = False

    def run(self, games: int) -> CheckReport:
        ended = [state for _ in range(games) if (state := self._walk())]
        # Unsound rules might hang a batch, and would crash the unchecked game that a pickle opens as.
        if len(ended) == games:
            for number in range(games):
                self._attempt("batch", None, self._follow_batch)
                self._attempt("secrets", None, partial(self._look_for_leaks, number % self.game.players))
            if not self.faults:
                shortest = min(ended, key=lambda state: len(state.steps()))
                self._attempt("copies", shortest, partial(positions.pickles, shortest))
                self._attempt("replays", shortest, self._load_again)
        return CheckReport(games, self.cases, [self.faults[name] for name in CHECKS if name in self.faults])

    def _walk(self) -> State | None:
        """A random game's last state, or None if it could not go on."""
        # One endless game is slow enough.
        if self.is_endless or not self._attempt("masks", None, self._begin):
            return None
        state = self.state
        for length in itertools.count():
            if length < _STEPS_CHECKED or state.is_over:
                self._examine(state)
            if state.is_over:
                return state
            if not self._attempt("masks", state, partial(self._step, state, length < _STEPS_CHECKED)):
                break
        return None

    def _begin(self) -> None:
        self.state: Any = None  # the game in hand, for a fault's history
        self.state = self.game.new_state()

    def _examine(self, state: State) -> None:
        for test in _EACH_POSITION:
            self._attempt(test.__name__, state, partial(test, state.copy()))
        if self.deal_secrets:
            seed = self.rng.getrandbits(32)
            self._attempt("search", state, partial(positions.search, state, self.deal_secrets, seed))
        if self.feature_names:
            part = self.move_features, self.feature_names
            self._attempt("features", state, partial(positions.features, state, *part))
        self.cases["indexing"] += 1

    def _step(self, state: State, twice: bool) -> None:
        steps, weights = state.legal_steps(), list(state.chance_weights().values())
        # Half of chance's steps are uniform, so that rare outcomes are met too.
        is_weighted = weights and self.rng.random() < 0.5
        (step,) = self.rng.choices(steps, weights if is_weighted else None)
        if twice:
            self._attempt("replays", state, partial(positions.replays, state, step), step)
            self._attempt("copies", state, partial(positions.shares_nothing, state.copy(), step), step)
        if not self._attempt("indexing", state.copy(), partial(state.play_step, step), step):
            raise FailedError

    def _follow_batch(self) -> None:
        """One game and the start of the next, in a batch and in a state with the same luck."""
        seed = self.rng.getrandbits(32)
        generators = new_generators(seed_states(seed, 1))
        self.state = state = dealt(self.game, generators, restart=True)
        batch = Batch(self.game, 1, seed, threads=1)
        for _ in range(_STEPS_CHECKED):
            self._same_view(batch, state)
            action = self.rng.choice(np.flatnonzero(batch.masks[0]).tolist())
            state.play_action(action)
            state.resolve_chance(generators)
            batch.step([action])
            require(batch.done[0] == state.is_over, "only one of a Batch and a State ends here")
            if state.is_over:
                scores = batch.final_scores[0].tolist()
                require(
                    scores == state.scores(), f"a Batch has the scores {scores}, and a State {state.scores()}"
                )
                require(np.allclose(batch.rewards[0], state.returns()), "a Batch pays other rewards")
                return self._same_view(batch, dealt(self.game, generators, restart=True))

    def _same_view(self, batch: Batch, state: State) -> None:
        changed = positions.differences(batch.positions, state.positions)
        require(not changed, f"a Batch with the same luck has another {changed}")
        seen = state.observe(max(state.player, 0))
        require(
            np.array_equal(batch.observations[0], seen["observation"], True), "a Batch observes otherwise"
        )
        require(np.array_equal(batch.masks[0], seen["action_mask"]), "a Batch has another mask")
        self.cases["batch"] += 1

    def _look_for_leaks(self, seat: int) -> None:
        limit = len(self.faults["secrets"].history) if "secrets" in self.faults else _STEPS_CHECKED
        for one, other in leaks.paired_games(self.game, seat, self.rng, limit):
            self.state = one
            self.cases["secrets"] += leaks.look_alike(one, other, seat)

    def _load_again(self) -> bool:
        again = type(self.game)(json.loads(json.dumps(self.game.rules)))
        require(again == self.game, f"its rule options, stored as JSON, load as {again!r}")
        return True

    def _attempt(
        self, name: str, state: State | None, test: Callable[[], Any], step: int | None = None
    ) -> bool:
        """Make a check, and note any fault at `state` or else the game in hand. Returns whether it passed."""
        try:
            applied = test()
        except CompileError:
            raise
        except FailedError as error:
            problem = str(error)
        except RulesError as error:
            name, problem = error.check, error.problem
            self.is_endless |= problem == TOO_LONG
        except Exception as error:
            name, problem = self._explained(name, error, state or self.state, step)
        else:
            self.cases[name] += bool(applied)
            return True
        if problem:
            self._note(name, problem, state or self.state, step)
        return False

    def _explained(
        self, name: str, error: Exception, state: State | None, step: int | None
    ) -> tuple[str, str]:
        if isinstance(error, IndexError) and str(error) == "index is out of bounds":  # numba's words
            return "indexing", self._locate(state, step)
        return name, f"{shown(error, 300)} at {_line_of(error)}"

    def _locate(self, state: State | None, step: int | None) -> str:
        """Compiled code does not say where, so the same calls are made again as plain Python."""
        game, engine = self.game, self.game.engine
        seen = np.zeros(game.observation_size, np.float32)
        calls: list[tuple[Any, ...]] = [("start",)]
        if state is not None:
            calls = [("observe", seat, seen) for seat in range(game.players)]
            calls += [("score", seat) for seat in range(game.players)]
            calls += [("payoff", seat) for seat in range(game.players) if state.is_over]
            if state.player >= 0:
                calls += [("legal_moves", np.zeros(engine.num_moves, np.int64))]
                calls += [("mark_legal", np.zeros(game.num_actions, np.int8))]
            calls += [("total_weight",)] * (state.player == CHANCE)
            if step is not None:
                calls += [
                    ("play_move", step) if state.player >= 0 else ("play_outcome", step - engine.num_moves)
                ]
        for function, *arguments in calls:
            position = new_structs(engine.Position) if state is None else state.copy().positions
            with contextlib.suppress(Exception), np.errstate(all="ignore"):
                try:
                    uncompiled(getattr(engine.rules, function))(engine.setup, position[0], *arguments)
                except IndexError as error:
                    return f"{error}, at {_line_of(error)}"
        return "an index is out of bounds"

    def _note(self, name: str, problem: str, state: State | None, step: int | None = None) -> None:
        history = state.history if state else []
        if step is not None:
            history.append(self.game.engine.step_names[step])
        known = self.faults.get(name)
        if known is None or len(history) < len(known.history):
            self.faults[name] = Fault(name, problem, history)


def _line_of(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    last = next((each for each in reversed(frames) if not each.filename.endswith("counts.py")), frames[-1])
    return f"{last.filename}, line {last.lineno}"
