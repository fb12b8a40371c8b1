"""Agents with `act_text`, and the histories that their prompts need."""

import re

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import data_equivalence

import frog_envs
from frog_agents import AgentError, ForfeitError
from frog_agents.core.lineup import Lineup
from frog_agents.gym.sb3 import make_sb3_vec_env
from frog_agents.gym.single import LearnerEnv
from frog_agents.gym.vector import LearnerVectorEnv
from frog_agents.naming.players import LoadedPlayer
from frog_train import evaluate
from gym_support import IDS, First, Last, finished_history, legal_actions

RACE = frog_envs.load("mosquito_race")


class Reader:
    """Gives the scripted replies, and then the first move that its prompt offers."""

    def __init__(self, *script):
        self.script, self.prompts = list(script), []

    def act_text(self, prompt):
        self.prompts.append(prompt)
        if self.script:
            return self.script.pop(0)
        return f"I choose [{re.search('legal moves are: ([^,]+?)(,|$)', prompt, re.MULTILINE)[1]}]"


class BatchReader(Reader):
    sizes = ()

    def act_text_batch(self, prompts):
        self.sizes = [*self.sizes, len(prompts)]
        return [self.act_text(prompt) for prompt in prompts]


class Mute:
    def act_text(self, prompt):
        return "I would rather not."


@pytest.mark.parametrize("name", IDS)
@pytest.mark.parametrize(("restart", "skip_forced"), [(True, True), (True, False), (False, False)])
def test_a_batch_that_keeps_histories_has_the_same_games(name, restart, skip_forced):
    game, rng = frog_envs.load(name, players=3), np.random.default_rng(0)
    batch = frog_envs.Batch(game, 3, restart=restart, skip_forced=skip_forced)
    batch.keep_histories()
    batch.reset(0)
    for step in range(120):
        batch.step(legal_actions(batch.masks, rng), where=rng.random(3) < 0.9)
        if step == 90:
            batch.reset(where=[True, False, False])
        assert [batch.state(row).positions.tobytes() for row in range(3)] == [
            position.tobytes() for position in batch.positions
        ]
    replay = game.new_state()
    for move in batch.state(1).history:
        replay.play(move)
    assert replay.positions.tobytes() == batch.positions[1].tobytes()


def test_a_bad_reply_gets_one_retry_with_the_reason():
    state, agent = RACE.new_state(), Reader("[keep]", "**Aim 3.**", "aim 7", "hm")
    player = LoadedPlayer(agent, RACE)
    assert player.choose(state) == 2
    assert agent.prompts[0] == state.prompt(0)
    assert agent.prompts[1].startswith(state.prompt(0)) and "'keep' is illegal" in agent.prompts[1]
    with pytest.raises(ForfeitError, match=r"'Reader' forfeits.*'hm'"):
        player.choose(state)
    assert len(agent.prompts) == 4


def test_a_batch_retries_and_forfeits_only_the_games_concerned():
    agent = BatchReader("aim 2", "?", "?", "aim 4", "?")
    lineup, actions = Lineup(frog_envs.Batch(RACE, 3), [LoadedPlayer(agent, RACE)]), np.zeros(3, int)
    assert list(lineup.choose(np.zeros(3, int), actions)) == [2]
    assert (actions.tolist(), agent.sizes) == ([1, 3, -1], [3, 2])


def test_a_reply_that_is_no_text_is_a_failure_and_no_forfeit():
    with pytest.raises(AgentError, match="must reply with text, not None") as raised:
        LoadedPlayer(Reader(None), RACE).choose(RACE.new_state())
    assert not isinstance(raised.value, ForfeitError)


@pytest.mark.parametrize("name", IDS)
def test_a_vector_views_prompts_are_a_single_views(name):
    agents, options = (Reader(), BatchReader()), {"moves": finished_history(name)[0][:9]}
    single = gymnasium.make(IDS[name], opponent=agents[0])
    vector = gymnasium.make_vec(IDS[name], 1, autoreset_mode="SameStep")
    vector.reset()
    vector.opponent = agents[1]
    single.reset(seed=3, options=options), vector.reset(seed=3, options=options)
    for _ in range(30):
        action = single.unwrapped.action_masks().argmax()
        vector.step([action])
        if single.step(action)[2]:
            single.reset()
    assert agents[0].prompts == agents[1].prompts and len(agents[0].prompts) > 20


@pytest.mark.parametrize("seat", [0, 1])
def test_an_opponents_forfeit_ends_the_episode_in_the_learners_favour(seat):
    arguments = {"opponent": Mute(), "seat": seat, "players": 3}
    single = gymnasium.make(IDS["flip_over_frog"], **arguments)
    action = single.reset(seed=0)[1]["action_mask"].argmax()
    seen, *result, info = single.step(action)
    assert (result, info["opponent_forfeited"], info["action_mask"].any()) == (
        [0.5, True, False],
        True,
        False,
    )
    assert seen[single.unwrapped.game.observation_fields["seat"]].argmax() == seat
    pair = [gymnasium.make_vec(IDS["flip_over_frog"], 2, mode, **arguments) for mode in (None, "sync")]
    assert data_equivalence(*(envs.reset(seed=0) for envs in pair))
    for _ in range(3):
        actions = pair[0].action_masks().argmax(axis=1)
        assert data_equivalence(*(envs.step(actions) for envs in pair))
    envs = make_sb3_vec_env("flip_over_frog", 1, seed=0, **arguments)
    envs.reset()
    _, rewards, done, infos = envs.step(np.array([action]))
    assert (rewards[0], done[0], infos[0]["opponent_forfeited"]) == (0.5, True, True)
    assert np.array_equal(infos[0]["terminal_observation"], seen)


def test_every_view_serves_a_game_from_outside(liars_dice):
    spec = EnvSpec("Dice-v0", LearnerEnv, vector_entry_point=LearnerVectorEnv, kwargs={"game": liars_dice})
    pair = [gymnasium.make_vec(spec, 3, mode, opponent=Reader()) for mode in (None, "sync")]
    assert data_equivalence(*(envs.reset(seed=0) for envs in pair))
    for _ in range(12):
        actions = legal_actions(pair[0].action_masks(), np.random.default_rng(0))
        assert data_equivalence(*(envs.step(actions) for envs in pair))
    envs = make_sb3_vec_env(liars_dice, 4, [Reader(), "random"], seed=0)
    envs.reset()
    assert sum(envs.step(envs.action_masks().argmax(axis=1))[2].sum() for _ in range(8)) > 0


def test_in_a_match_a_text_agent_plays_as_its_twin_with_act_does():
    def figures(agent):
        result = evaluate(RACE, agent, Last(), games=6)
        return result.win_rate, result.mean_score, result.forfeits

    assert figures(Reader()) == figures(BatchReader()) == figures(First())
    assert figures(Mute())[::2] == (0, 6)
