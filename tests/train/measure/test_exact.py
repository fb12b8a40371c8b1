from collections import defaultdict

import numpy as np
import pytest
import torch

import frog_agents
import frog_train
from frog_agents import AgentError
from frog_agents.solving import arranging
from frog_envs import FrogError
from frog_train.measure.exact import exact_exploitability
from gym_support import legal_actions
from network_support import Gru
from openspiel_support import children, tiny
from training_support import briefly


class First:
    def act(self, observation):
        return observation["action_mask"].argmax()


class StatedFirst(First):
    def probabilities(self, observations, masks):
        return np.eye(masks.shape[1])[masks.argmax(axis=1)]


def best_return(reached, seat, knows):
    """Against uniform moves, by plain expectimax over what the seat can tell apart."""
    value, decisions = 0.0, defaultdict(list)
    while reached:
        state, odds = reached.pop()
        if state.player == seat:
            decisions[tuple(knows(state))].append([(child, odds) for child, _ in children(state)])
        else:
            value += odds * state.returns()[seat]
            share = 1 / len(state.legal_moves()) if state.player >= 0 else 1
            reached += [(child, odds * step * share) for child, step in children(state)]
    for options in decisions.values():
        value += max(best_return(list(taken), seat, knows) for taken in zip(*options, strict=True))
    return value


def test_random_on_the_tiny_rules_where_secrets_are_worth_knowing():
    game, result = tiny(), exact_exploitability(tiny(), "random")
    fair = [best_return([(game.new_state(), 1)], s, lambda state, s=s: state.history_for(s)) for s in (0, 1)]
    assert result.by_seat == pytest.approx([(value + 1) / 2 for value in fair])
    assert (result.nash_conv, result.exploitability) == pytest.approx((9 / 16, 9 / 32))
    assert (result.win_rate, result.histories, result.samples) == (pytest.approx(41 / 64), 12_760, None)
    assert best_return([(game.new_state(), 1)], 0, lambda state: state.history) > fair[0] + 0.03


@pytest.mark.parametrize("work", [50, 300])
def test_the_win_rate_under_a_margin_is_the_same_when_threads_divide_the_tree(monkeypatch, work):
    solution = frog_train.solve(tiny(), iterations=5)
    whole = exact_exploitability(tiny(), solution).by_seat
    monkeypatch.setattr(arranging, "WORK_PER_THREAD", work)
    assert exact_exploitability(tiny(), solution, reward="margin").by_seat == pytest.approx(whole)


def test_three_players():
    game = tiny(players=3, snakes=0)
    result = exact_exploitability(game, "random")
    fair = [
        best_return([(game.new_state(), 1)], s, lambda state, s=s: state.history_for(s)) for s in range(3)
    ]
    assert result.by_seat == pytest.approx([(2 * value + 1) / 3 for value in fair])
    assert result.exploitability == pytest.approx(sum(fair) / 3)


def test_estimated_odds_agree_with_stated_ones_and_say_that_they_are_estimates():
    game = tiny(colours=2)
    stated, estimated = (exact_exploitability(game, agent, samples=3) for agent in (StatedFirst(), First()))
    assert (stated.samples, estimated.samples) == (None, 3)
    assert stated.by_seat == estimated.by_seat != exact_exploitability(game, "random").by_seat


def test_a_seed_repeats_an_estimate():
    class Dice(First):
        def reset(self, seed):
            self.rng = np.random.default_rng(seed)

        def act_batch(self, observations, masks):
            return legal_actions(masks, self.rng)

    one, same, other = (exact_exploitability(tiny(colours=2), Dice(), samples=5, seed=s) for s in (1, 1, 2))
    assert one == same != other


def test_agents_that_cannot_be_measured_are_named():
    class Unmasked(First):
        def probabilities(self, observations, masks):
            return np.full(masks.shape, 1 / masks.shape[1])

    class Illegal:
        def act(self, observation):
            return observation["action_mask"].argmin()

    with pytest.raises(AgentError, match="'Unmasked' must give probabilities"):
        exact_exploitability(tiny(colours=2), Unmasked())
    with pytest.raises(AgentError, match="'Illegal' moved illegally"):
        exact_exploitability(tiny(colours=2), Illegal())


def test_a_network_with_memory_is_measured_as_it_plays(liars_dice):
    game = liars_dice.with_rules(sides=2)
    torch.manual_seed(0)
    agent = frog_agents.load(Gru(game), game)
    for weights in agent.network.parameters():
        weights.data *= 5  # so that what it remembers matters

    class Replaying:
        """Leads the network through its earlier turns, in a game with the rival's die made up."""

        def act_history(self, history): ...

        def move_probabilities(self, history):
            state, seat = game.new_state(), len(history) % 2
            agent.reset()
            for name in history:
                if state.player == seat:
                    agent.act(state.observe(seat))
                state.play(name.replace("?", "1"))
            probabilities = agent.assess(state.observe(seat))[0]
            return {move: float(probabilities[state.action_of(move)]) for move in state.legal_moves()}

    batched, replayed = (frog_train.exploit(game, each, exact=True) for each in (agent, Replaying()))
    assert (batched.samples, replayed.samples) == (None, None)
    assert batched.by_seat == pytest.approx(replayed.by_seat, abs=1e-6)


def test_agents_that_remember_but_give_no_probabilities_are_tried(kuhn_poker):
    class Counting:
        """It passes at its first turn, and bets at its second."""

        def reset(self, seed):
            self.turns = 0

        def act(self, observation):
            self.turns += 1
            return self.turns - 1

    class Reading:
        def act_history(self, history):
            return "bet" if len(history) == 4 else "pass"

    for agent in (Counting(), Reading()):
        # Seat 0 takes the ante by a bet. Seat 1 bets a king alone, for (2 + 0 - 1) / 3.
        result = exact_exploitability(kuhn_poker, agent, samples=2)
        assert (result.nash_conv, result.samples) == (pytest.approx(1 + 1 / 3), 2)


def test_training_keywords_do_not_go_with_exact():
    with pytest.raises(FrogError, match="minutes does not go with exact=True"):
        frog_train.exploit(tiny(), "random", exact=True, minutes=1)


def test_training_tracks_exploitability(kuhn_poker, tmp_path):
    settings = briefly(steps=4000, evaluations=2, track_exploitability=True)
    run = frog_train.train(kuhn_poker, out=tmp_path / "run", **settings)
    assert all(("exploitability" in line) == ("win_rate" in line) for line in run.metrics)
    measured = exact_exploitability(kuhn_poker, run.agent()).exploitability
    assert run.metrics[-1]["exploitability"] == pytest.approx(measured, abs=1e-5)
    with pytest.raises(FrogError, match="too large to solve"):
        frog_train.train("flip_over_frog", out=tmp_path / "large", **settings)
    assert not (tmp_path / "large").exists()
