"""Self-play with `ppo` or `sarsa`, from top to bottom: collect, estimate, update, log."""

from collections.abc import Callable, Iterator
from typing import cast

import numpy as np
import torch
from torch import Tensor

from frog_agents.core.sampling import sample
from frog_agents.networks.agent import Policy
from frog_agents.networks.network import MoveRater
from frog_envs.engine.structs import Array
from frog_train.runs.recipe import Recipe
from frog_train.runs.run_folder import SavedState
from frog_train.selfplay.advantages import seat_advantages
from frog_train.selfplay.games import SelfPlayGames
from frog_train.selfplay.hardware import using_cudnn
from frog_train.selfplay.losses import Figures, ppo_loss, sarsa_loss
from frog_train.selfplay.optimisers import Optimisers, muon_and_adam
from frog_train.selfplay.rollout import Rollout
from frog_train.selfplay.supervisor import Supervisor
from frog_train.selfplay.trainee import Trainee


class Learner(Trainee):
    """One network plays all the learner's seats."""

    def __init__(self, recipe: Recipe, saved: SavedState | None = None) -> None:
        super().__init__(recipe, saved)
        game, settings, memory_size = self.game, self.settings, self.network.memory_size
        self.rollout = Rollout(game, settings.rollout, settings.games, memory_size)
        self.memory = np.zeros_like(self.rollout.first_memory)  # by game and seat
        self.optimisers = Optimisers(self.network, muon_and_adam(self.network, settings.learning_rate))
        self.restore(saved)
        self.games = SelfPlayGames(
            game, settings.games, self.pool(), settings.pool_share, settings.seed, memory_size > 0
        )
        self.games.pool_size = self.pool_in_use
        self.games.deal(self.new_seed())  # so a resumed run has new deals

    def learn(self, supervisor: Supervisor) -> None:
        while supervisor.goes_on():
            with self.iteration(supervisor.progress):
                self.games.pool_size = self.pool_in_use
                self.collect(supervisor.is_stopping)
                losses = self.improve()
            self.require_sanity(losses, self.games.batch.observations, self.games.batch.masks)
            supervisor.log(losses)

    def collect(self, is_stopping: Callable[[], bool]) -> None:
        """Play `rollout` moves in every game, or fewer if the budget ends first."""
        rollout, batch, settings = self.rollout, self.games.batch, self.settings
        rollout.first_memory[:], policy = self.memory, Policy(self.game, self.network)
        self._opinion = policy.runner().opinion  # the weights stay as they are until the update
        for step in range(settings.rollout):
            rows, probabilities, ratings, memory = self._look(step)
            rollout.observations[step] = batch.observations
            rollout.actions[step, rows] = actions = sample(probabilities, batch.masks[rows], self.rng)
            if settings.algorithm == "sarsa":
                rollout.ratings[step, rows] = ratings[np.arange(len(rows)), actions]
            else:
                rollout.masks[step], rollout.probabilities[step, rows] = batch.masks, probabilities
            if memory:
                self.memory[rows, batch.player[rows]] = memory[0]
            self.games.step(rollout.actions[step])
            rollout.rewards[step], rollout.dones[step] = batch.rewards, batch.done
            self.memory[batch.done] = 0
            rollout.length, self.steps = step + 1, self.steps + len(rows)
            if is_stopping() or (settings.steps and self.steps >= settings.steps):
                break
        self._look(rollout.length)  # its values stand in for the rest of the games

    def _look(self, step: int) -> tuple[Array, Array, Array, list[Array]]:
        """Note who is to move, and the value. Gives the learner's games, policy, ratings and new memory."""
        batch, seats = self.games.batch, self.games.learner_seats()
        rows = np.flatnonzero(seats >= 0)
        seen = batch.observations[rows], batch.masks[rows]
        memory = [self.memory[rows, seats[rows]]] if self.network.memory_size else []
        if self.settings.algorithm == "sarsa":
            self.rollout.labels[step] = labels = self.rater.labels(batch.positions)
            opinion = self._opinion(*seen, labels=labels[rows] if self.settings.hindsight else None)
        else:
            opinion = self._opinion(*seen, *memory)
        probabilities, values, ratings, _, later = opinion
        memory = [later] if memory else []
        self.rollout.seats[step], self.rollout.values[step, rows] = seats, values
        return rows, probabilities, ratings, memory

    def improve(self) -> dict[str, float]:
        """Learn from the rollout, and give the losses."""
        is_sarsa = self.settings.algorithm == "sarsa"
        advantages, returns, known = self.estimate()
        update = self.update_sarsa if is_sarsa else self.update_ppo
        losses = update(advantages, returns, known) if known.any() else {}
        if is_sarsa:
            self.rater.temperature.fill_(self.entropy_weight)
        return losses

    def estimate(self) -> tuple[Array, Array, Array]:
        """By step and game: advantages, lambda-returns, and whether the step has them."""
        rollout, length = self.rollout, self.rollout.length
        values = rollout.values[: length + 1]
        expected = rollout.ratings[: length + 1] if self.settings.algorithm == "sarsa" else values
        ends = rollout.rewards[:length], rollout.dones[:length]
        advantages, known = seat_advantages(
            rollout.seats[: length + 1], values, *ends, self.settings.gae_lambda, expected
        )
        return advantages, expected[:length] + advantages, known

    def update_ppo(self, advantages: Array, returns: Array, known: Array) -> dict[str, float]:
        rollout, reports = self.rollout, []
        # Over the whole rollout and with the population's deviation, so one sample gives 0 and not NaN.
        advantages = (advantages - advantages[known].mean()) / (advantages[known].std() + 1e-8)
        observations, masks = self._tensors(rollout.observations, rollout.masks)
        targets = self._tensors(rollout.actions, rollout.probabilities, advantages, returns)
        for rows in self._minibatches(known):
            if self.network.memory_size:
                logits, values = self.replay(rows)
            else:
                logits, values = self.network.masked(*_picked(rows, observations, masks))
            actions, old, advantage, target = _picked(rows, *targets)
            loss, figures = ppo_loss(
                logits, values, actions, old, advantage, target, self.settings, self.entropy_weight
            )
            self.optimisers.step(loss, self.settings.max_grad_norm)
            reports.append(_detached(figures))
        return _means(reports)

    def update_sarsa(self, advantages: Array, returns: Array, known: Array) -> dict[str, float]:
        rollout, reports = self.rollout, []
        columns = self._tensors(rollout.observations, rollout.actions, returns, rollout.labels)
        for rows in self._minibatches(known):
            observations, actions, targets, labels = _picked(rows, *columns)
            ratings, terms = self.rater.rate_played(observations, actions, labels, self.settings.hindsight)
            loss, figures = sarsa_loss(ratings, terms, targets, self.settings)
            self.optimisers.step(loss, self.settings.max_grad_norm)
            reports.append(_detached(figures))
        return _means(reports)

    def _minibatches(self, known: Array) -> Iterator[Tensor]:
        """Rows of the flattened rollout, in parts of nearly equal size. Memory needs its games whole."""
        places, count = np.flatnonzero(known), max(int(known.sum()) // self.settings.batch_size, 1)
        for _ in range(self.settings.epochs):
            if self.network.memory_size:
                part_of_game = self.rng.permutation(known.shape[1]) % count
                parts = [places[part_of_game[places % known.shape[1]] == part] for part in range(count)]
            else:
                parts = np.array_split(self.rng.permutation(places), count)
            for part in filter(len, parts):
                self.network.train(bool(np.ptp(part % known.shape[1])))  # batch norm needs two games
                with using_cudnn(self.network.training):  # its RNNs give no gradients in evaluation mode
                    yield torch.from_numpy(part).to(self.device)
        self.network.eval()

    def replay(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """The logits and values at `rows`, from their games played again so that gradients cross turns."""
        rollout = self.rollout
        games, columns = (rows % self.settings.games).unique(return_inverse=True)
        chosen, everyone = games.cpu().numpy(), torch.arange(len(games), device=self.device)
        memories, outputs = torch.from_numpy(rollout.first_memory[chosen]).to(self.device), []
        for step in range(rollout.length):
            observations, masks, seats, dones = (
                torch.from_numpy(each[step, chosen]).to(self.device)
                for each in (rollout.observations, rollout.masks, rollout.seats, rollout.dones)
            )
            logits, values, memory = self.network.masked(observations, masks, memories[everyone, seats])
            moved = seats[:, None] == torch.arange(self.game.players, device=self.device)
            memories = torch.where(moved[:, :, None], memory[:, None], memories) * ~dones[:, None, None]
            outputs.append((logits, values))
        logits, values = (torch.stack(each) for each in zip(*outputs, strict=True))
        steps = rows // self.settings.games
        return logits[steps, columns], values[steps, columns]

    @property
    def rater(self) -> MoveRater:
        return cast(MoveRater, self.network)

    def _tensors(self, *arrays: Array) -> list[Tensor]:
        return [torch.from_numpy(each).flatten(0, 1).to(self.device) for each in arrays]


def _picked(rows: Tensor, *columns: Tensor) -> list[Tensor]:
    return [column.index_select(0, rows) for column in columns]


def _detached(figures: Figures) -> Figures:
    return {name: value.detach() for name, value in figures.items()}


def _means(reports: list[Figures]) -> dict[str, float]:
    return {name: torch.stack([each[name] for each in reports]).mean().item() for name in reports[0]}
