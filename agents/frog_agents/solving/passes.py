"""Passes over a tree's information sets, and what they tell of a policy.

A *policy* gives each sequence the probability of its last move, and a *plan* that of all its moves.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, Self

import numpy as np

from frog_agents.solving.tree import WORK_PER_THREAD, SequenceForm, Tree
from frog_envs.engine.compiler import compiled
from frog_envs.engine.structs import Array
from frog_envs.engine.threads import thread_count


class Appraisal(NamedTuple):
    values: list[float]  # each seat's return when all follow the plan
    best: list[float]  # its return from a best response to the others

    @property
    def nash_conv(self) -> float:
        return max(sum(self.best) - sum(self.values), 0.0)

    @property
    def exploitability(self) -> float:
        return self.nash_conv / len(self.values)


class Passes:
    """Runs kernels that take a span of information sets. No result depends on the number of threads."""

    def __init__(self, tree: Tree, threads: int | None = None) -> None:
        self.tree, count = (
            tree,
            min(thread_count(threads), len(tree.form.payoffs) // 2 // WORK_PER_THREAD + 1),
        )
        self._pool = ThreadPoolExecutor(count) if count > 1 else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def upwards(self, seat: int, kernel: Callable[..., None], *arguments: Any) -> None:
        self._branches(seat, kernel, arguments)
        kernel(*self.tree.territories[seat].trunk, self.tree.form, *arguments)

    def downwards(self, seat: int, kernel: Callable[..., None], *arguments: Any) -> None:
        kernel(*self.tree.territories[seat].trunk, self.tree.form, *arguments)
        self._branches(seat, kernel, arguments)

    def _branches(self, seat: int, kernel: Callable[..., None], arguments: tuple[Any, ...]) -> None:
        each = self._pool.map if self._pool else map
        list(
            each(lambda span: kernel(*span, self.tree.form, *arguments), self.tree.territories[seat].branches)
        )

    def plan_of(self, policy: Array) -> Array:
        plan = np.ones(len(policy))
        for seat in range(self.tree.game.players):
            self.downwards(seat, follow, policy, plan, plan, 0.0)
        return plan

    def appraise(self, plan: Array) -> Appraisal:
        seats, (values, best) = range(self.tree.game.players), np.zeros((2, len(plan)))
        for seat in seats:
            values[seat] = best[seat] = earned(self.tree.form, plan, seat)
            self.upwards(seat, _respond, plan, values, best)
        return Appraisal(values[seats].tolist(), best[seats].tolist())


def appraised(tree: Tree, policy: Array) -> Appraisal:
    with Passes(tree) as passes:
        return passes.appraise(passes.plan_of(policy))


@compiled
def earned(form: SequenceForm, plan: Array, sequence: int) -> float:
    """A seat's payoffs where this sequence is its last, weighted by chance and the others' plans."""
    total = 0.0
    for entry in range(form.entries[sequence], form.entries[sequence + 1]):
        if form.others.shape[1] == 1:
            total += form.payoffs[entry] * plan[form.others[entry, 0]]
        else:
            reached = form.payoffs[entry]
            for other in range(form.others.shape[1]):
                reached *= plan[form.others[entry, other]]
            total += reached
    return total


@compiled
def follow(
    start: int, stop: int, form: SequenceForm, policy: Array, plan: Array, average: Array, share: float
) -> None:
    """Write the policy's plan, and move `average` that share of the way towards it."""
    for index in range(start, stop):
        reach = plan[form.parents[index]]
        for sequence in range(form.firsts[index], form.firsts[index + 1]):
            plan[sequence] = reach * policy[sequence]
            average[sequence] += share * (plan[sequence] - average[sequence])


@compiled
def _respond(start: int, stop: int, form: SequenceForm, plan: Array, values: Array, best: Array) -> None:
    for index in range(stop - 1, start - 1, -1):
        value, highest = 0.0, -np.inf
        for sequence in range(form.firsts[index], form.firsts[index + 1]):
            own = earned(form, plan, sequence)
            value += plan[sequence] * own + values[sequence]
            highest = max(highest, own + best[sequence])
        values[form.parents[index]] += value
        best[form.parents[index]] += highest
