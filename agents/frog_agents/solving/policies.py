"""Reads an agent's policy at every information set of a tree."""

import copy
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from frog_agents.core import steps
from frog_agents.core.agent import AgentError, has_probabilities, uses_history
from frog_agents.core.lineup import Lineup
from frog_agents.core.player import Player
from frog_agents.core.random_agent import RandomAgent
from frog_agents.solving.solution import SolutionAgent
from frog_agents.solving.tree import Tree, spans
from frog_envs import Batch
from frog_envs.engine.memory import require_memory
from frog_envs.engine.structs import Array
from frog_envs.errors import shown

_ROWS = 2**15  # that an agent is asked about at once
_ROWS_WITH_MEMORY = 2**11  # fewer, since each turn of a game holds as many
_BYTES_PER_KEY = 120  # in a dict, beside the key's own


class Observations(NamedTuple):
    """The different observations at which a seat moves, in the order that the walk met them."""

    examples: Array  # an information set for each
    of_sets: Array  # each information set's


class PolicyReader:
    """Serves any number of agents. Each kind is asked in the cheapest way that is right for it."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    def read(self, player: Player, samples: int, seed: int) -> tuple[Array, bool]:
        """The policy, and whether it had to be estimated from `samples` tries."""
        agent, is_estimate = player.agent, False
        if isinstance(agent, SolutionAgent) and agent.solution.sets.are_those_of(self.tree.sets):
            weights = agent.solution.policy
        elif isinstance(agent, RandomAgent):
            weights = np.ones(len(self.tree.sets.moves))
        elif callable(getattr(agent, "move_probabilities", None)):
            weights = self._by_history(player)
        elif has_probabilities(agent) and player.memory_size:
            weights = self._by_memory(player)
        elif has_probabilities(agent):
            weights = self._by_observation(lambda positions, _: self._stated(player, positions))
        elif uses_history(agent):
            weights, is_estimate = self._by_plays(player, samples, seed), True
        else:
            weights = self._by_observation(lambda rows, part: self._tried(player, rows, samples, seed + part))
            is_estimate = True
        return self.tree.sets.normalised(weights), is_estimate

    @cached_property
    def observations(self) -> Observations:
        tree, game = self.tree, self.tree.game
        row_bytes = 4 * game.observation_size + -(-game.num_actions // 8)
        require_memory(len(tree.sets), "information sets to compare", row_bytes + _BYTES_PER_KEY)
        order, known = tree.examples.argsort(), dict[bytes, int]()
        of_sets = np.empty(len(order), np.int64)
        for indices in _parts(order, _ROWS):
            seen, masks = self._views(tree.positions(indices))
            keys = np.hstack([seen.view(np.uint8), np.packbits(masks, axis=1)]).view(f"V{row_bytes}")
            of_sets[indices] = [known.setdefault(key, len(known)) for key in keys.ravel().tolist()]
        return Observations(order[np.unique(of_sets[order], return_index=True)[1]], of_sets)

    def _views(self, positions: Array) -> tuple[Array, Array]:
        return steps.views(self.tree.game, positions, positions["player"])

    def _by_observation(self, ask: Callable[[Array, int], Array]) -> Array:
        """`ask` gets some positions and their part's number, and gives a weight for each legal action."""
        tree, (examples, of_sets) = self.tree, self.observations
        asked = [ask(tree.positions(each), part) for part, each in enumerate(_parts(examples, _ROWS))]
        sizes = np.diff(tree.form.firsts).astype(np.int64)
        starts = sizes[examples].cumsum() - sizes[examples]
        return np.concatenate(
            [np.ones(tree.game.players), np.concatenate(asked)[spans(starts[of_sets], sizes)]]
        )

    def _stated(self, player: Player, positions: Array) -> Array:
        seen, masks = self._views(positions)
        return player.probabilities(seen, masks)[0][masks != 0]

    def _tried(self, player: Player, positions: Array, samples: int, seed: int) -> Array:
        batch = Batch(self.tree.game, len(positions), seed, restart=False)
        batch.place(positions)
        lineup = Lineup(batch, [player])
        lineup.reset(seed)
        counts, rows = np.zeros(batch.masks.shape), np.arange(batch.size)
        for _ in range(samples):
            counts[rows, player.choose_batch(batch, rows)[0]] += 1
        return counts[batch.masks != 0]

    def _by_history(self, player: Player) -> Array:
        sets = self.tree.sets
        weights = np.ones(len(sets.moves))
        for index in range(len(sets)):
            history = sets.seat_and_history(index)[1]
            weights[sets.sequences(index)] = player.move_probabilities(history, sets.move_names(index))
        return weights

    def _by_memory(self, player: Player) -> Array:
        """A network's memory follows from the observations of its earlier turns, which the seat recalls."""
        tree, weights = self.tree, np.ones(len(self.tree.sets.moves))
        openings = tree.following(np.arange(tree.game.players))[0]
        waiting = [(openings, np.zeros((len(openings), player.agent.memory_size), np.float32))]
        while waiting:
            indices, memory = waiting.pop()
            if len(indices) > _ROWS_WITH_MEMORY:
                waiting += zip(
                    _parts(indices, _ROWS_WITH_MEMORY), _parts(memory, _ROWS_WITH_MEMORY), strict=True
                )
            elif len(indices):
                seen, masks = self._views(tree.positions(indices))
                given, memory = player.probabilities(seen, masks, memory)
                sequences = tree.sequences(indices)
                weights[sequences] = given[masks != 0]
                later, places = tree.following(sequences)
                waiting.append((later, memory[np.nonzero(masks)[0][places]]))
        return weights

    def _by_plays(self, player: Player, samples: int, seed: int) -> Array:
        """Each try meets every line of play that its own moves allow, and is copied where the lines part.

        So the counts respect whatever it remembers, its own earlier dice included.
        """
        tree, rng = self.tree, np.random.default_rng(seed)
        counts = np.zeros(len(tree.sets.moves))
        for seat in np.tile(np.arange(tree.game.players), samples).tolist():
            player.begin(seat, int(rng.integers(2**31)))
            waiting = [(player, seat)]
            while waiting:
                earlier, sequence = waiting.pop()
                counts[sequence] += 1
                for index in tree.following(np.array([sequence]))[0].tolist():
                    branch, state = _copied(earlier), tree.state(index)
                    place = tree.sets.move_names(index).index(state.move_name(branch.choose(state)))
                    waiting.append((branch, tree.form.firsts.item(index) + place))
        return counts


def _parts(rows: Array, size: int) -> Iterator[Array]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


def _copied(player: Player) -> Player:
    try:
        return copy.deepcopy(player) if player.remembers else player
    except Exception as error:
        problem = f"has memory, so it must be copied where lines of play part: {shown(error, 300)}"
        raise AgentError(f"agent {player.name!r} {problem}", player.name) from error
