"""The attack that knows its victim: it searches against the victim's own policy, and reads its moves."""

from typing import TYPE_CHECKING

import numpy as np

from frog_agents.belief.recalling import recalled
from frog_agents.core.game_agents import kernels_for
from frog_agents.inference.compiled import Opinion
from frog_agents.networks.agent import only_likeliest
from frog_agents.search.guided import SearchAgent
from frog_agents.search.tree import Questions
from frog_envs import Game
from frog_envs.engine.generator import new_generators
from frog_envs.engine.structs import Array, new_structs

if TYPE_CHECKING:
    from frog_agents.networks.network import Network

WORLDS = 48  # in which the victim is asked for the move that it made
LEAST_LIKELIHOOD = 0.01  # so few worlds may all miss the hand that explains a move
WEIGHT_OF_GUESS = 0.3  # the network's guess rests on the same moves, so it counts for less


class InferringSearch(SearchAgent):
    """A search in which the rivals keep to the network's policy, or to its likeliest moves.

    With one rival, and a network that guesses at secrets, it also weighs each secret by how likely the
    victim was to make its moves with it. Its memory is those log-likelihoods, its last action plus one, and
    its last observation.
    """

    rivals_learn = False

    def __init__(
        self,
        game: Game,
        seed: int | None,
        network: "Network",
        simulations: int,
        likeliest_rivals: bool = False,
    ) -> None:
        super().__init__(game, seed, network, simulations)
        compiled, self.likeliest_rivals = self.policy.compiled(), likeliest_rivals
        self.deals = compiled.world_classes if compiled and game.players == 2 else 0
        self.memory_size = self.deals + 1 + game.observation_size if self.deals > 1 else 0

    def act_with_memory(self, observations: Array, masks: Array, memory: Array) -> tuple[Array, Array]:
        seen, legal = self._checked(observations, masks)
        opinion, evidence = self.policy.opinion(seen, legal), self.evidence(seen, memory)
        weights = opinion.beliefs**WEIGHT_OF_GUESS * np.exp(evidence - evidence.max(1, keepdims=True)) + 1e-30
        has_evidence = evidence.any(1)
        opinion.beliefs[has_evidence] = (weights / weights.sum(1, keepdims=True))[has_evidence]
        actions = self._search(np.repeat(recalled(self.game, seen)[:, None], 2, axis=1), seen, legal, opinion)
        return actions, np.column_stack([evidence, actions + 1, seen]).astype(np.float32)

    def evidence(self, observations: Array, memory: Array) -> Array:
        """Each secret's log-likelihood. It starts afresh where no one move explains the change of view."""
        game, deals = self.game, self.deals
        retrace = kernels_for(game, "frog_train.attacks.retracing").retrace
        scratch = new_structs(game.engine.Position, 2), np.zeros(game.engine.num_moves, np.int64)
        seen = np.zeros((len(memory), WORLDS, game.observation_size), np.float32)
        masks = np.zeros((len(memory), WORLDS, game.num_actions), np.int8)
        actions, secrets = np.zeros((2, len(memory), WORLDS), np.int64)
        generators, found = new_generators(self._row_seeds(1)), np.zeros(len(memory), np.int64)
        for row in np.flatnonzero(memory[:, deals]):
            turn = memory[row, deals + 1 :].copy(), int(memory[row, deals]) - 1, observations[row]
            worlds = seen[row], masks[row], actions[row], secrets[row]
            found[row] = retrace(game.engine.setups, *turn, *scratch, generators, *worlds)
        filled, likelihoods = np.arange(WORLDS) < found[:, None], np.zeros(actions.shape)
        expected = self._expected(
            self.policy.opinion(seen[filled], masks[filled]).probabilities, masks[filled]
        )
        likelihoods[filled] = expected[np.arange(len(expected)), actions[filled]]
        holds = (secrets[:, :, None] == np.arange(deals)) & filled[:, :, None]
        means = (likelihoods[:, :, None] * holds).sum(1) / np.maximum(holds.sum(1), 1)
        return (memory[:, :deals] + np.log(means + LEAST_LIKELIHOOD)) * (found > 0)[:, None]

    def _expected(self, probabilities: Array, masks: Array) -> Array:
        return only_likeliest(probabilities, masks) if self.likeliest_rivals else probabilities

    def _correct(self, opinion: Opinion, asked: Questions, positions: Array) -> None:
        if self.likeliest_rivals:
            rows, _, masks = (each[: len(opinion.values)] for each in asked)
            seats = positions["player"][rows]  # the searcher's, and that of the seat to move
            rivals = seats[:, 0] != seats[:, 1]
            opinion.probabilities[rivals] = self._expected(opinion.probabilities, masks)[rivals]
