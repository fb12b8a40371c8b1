"""Discounted counterfactual regret minimisation (Brown and Sandholm, 2019)."""

import numpy as np

from frog_agents.solving.passes import Passes, earned, follow
from frog_agents.solving.tree import SequenceForm
from frog_envs.engine.compiler import compiled
from frog_envs.engine.structs import Array

ALPHA = 1.5  # after iteration t, positive regrets are multiplied by t^ALPHA / (t^ALPHA + 1)
NEGATIVE_DISCOUNT = 0.5  # the same for the paper's beta of 0
GAMMA = 4  # iteration t weighs t^GAMMA in the average. The paper's 2 forgets the first ones more slowly


class Cfr:
    """The seats take turns to improve their policies. It is the plan `average` that converges."""

    def __init__(self, passes: Passes) -> None:
        self.iterations, self._passes, sets = 0, passes, passes.tree.sets
        self._policy = sets.normalised(np.ones(len(sets.moves)))
        self._plan = passes.plan_of(self._policy)
        self._regrets, self._values = np.zeros((2, len(sets.moves)))
        self.average, self._total_weight = self._plan.copy(), 1.0

    def iterate(self) -> None:
        self.iterations += 1
        discount = 1 - 1 / (self.iterations**ALPHA + 1)
        weight = float(self.iterations + 1) ** GAMMA
        self._total_weight += weight
        passes, policy, plan = self._passes, self._policy, self._plan
        for seat in range(passes.tree.game.players):
            passes.upwards(seat, _improve, plan, policy, self._regrets, self._values, discount)
            passes.downwards(seat, follow, policy, plan, self.average, weight / self._total_weight)


@compiled
def _improve(
    start: int,
    stop: int,
    form: SequenceForm,
    plan: Array,
    policy: Array,
    regrets: Array,
    values: Array,
    discount: float,
) -> None:
    """`values` gathers each sequence's counterfactual value from below, and is left at 0."""
    for sequence in range(form.firsts[start], form.firsts[stop]):
        values[sequence] += earned(form, plan, sequence)
    for index in range(stop - 1, start - 1, -1):
        first, end = form.firsts[index], form.firsts[index + 1]
        if end - first == 1:  # a forced move has no regret
            values[form.parents[index]] += values[first]
            values[first] = 0.0
            continue
        expected = 0.0
        for sequence in range(first, end):
            expected += policy[sequence] * values[sequence]
        values[form.parents[index]] += expected
        total = 0.0
        for sequence in range(first, end):
            regret, values[sequence] = regrets[sequence] + values[sequence] - expected, 0.0
            positive = max(regret, 0.0)
            regrets[sequence] = positive * discount + min(regret, 0.0) * NEGATIVE_DISCOUNT
            policy[sequence] = positive
            total += positive
        for sequence in range(first, end):
            policy[sequence] = policy[sequence] / total if total > 0 else 1 / (end - first)
