import copy
import pickle
import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence

import frog_envs
from frog_agents import AgentError
from frog_agents.gym.single import LearnerEnv
from frog_envs import FrogError, IllegalMoveError
from gym_support import IDS, First, Last, finished_history, legal_actions

FLIP = IDS["flip_over_frog"]
each_game = pytest.mark.parametrize("name", IDS)


def episode(env, seed=None):
    rng, (observation, info) = np.random.default_rng(0), env.reset(seed=seed)
    steps, ended = [(observation, info)], False
    while not ended:
        steps.append(env.step(legal_actions(info["action_mask"], rng)))
        _, _, ended, _, info = steps[-1]
    return tuple(steps)


@each_game
@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.filterwarnings("ignore:Illegal move made")
def test_gymnasium_accepts_it(name, players):
    check_env(gymnasium.make(IDS[name], players=players, opponent=["random", "greedy"]).unwrapped)


@pytest.mark.parametrize("id_", ["MosquitoRace-v0", "frog_envs/MosquitoRace-v0"])
def test_ids_with_and_without_the_namespace(id_):
    assert gymnasium.make(id_, players=3).unwrapped.game == frog_envs.load("mosquito_race", players=3)


def test_the_id_alone_is_enough_and_loads_no_torch():
    code = f"import gymnasium, sys; gymnasium.make({FLIP!r}).reset(); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


@each_game
@pytest.mark.parametrize(("players", "reward"), [(2, "win"), (3, "margin"), (4, "win")])
def test_the_learner_sees_and_earns_what_its_seat_does_in_pettingzoo(name, players, reward):
    env = gymnasium.make(IDS[name], players=players, reward=reward, opponent=Last())
    aec = getattr(frog_envs, f"{name}_v0").raw_env(players=players, reward=reward)
    ended_by_an_opponent = 0
    for seed in range(12):
        observation, info = env.reset(seed=seed)
        aec.reset(seed=seed)
        learner, earned, ended, mover = f"player_{info['seat']}", 0.0, False, None
        while True:
            while not aec.terminations[learner] and aec.agent_selection != learner:
                mover = aec.agent_selection
                aec.step(Last().act(aec.observe(mover)))
            assert data_equivalence(
                {"observation": observation, "action_mask": info["action_mask"]}, aec.observe(learner)
            )
            assert (earned, ended) == (pytest.approx(aec.rewards[learner]), aec.terminations[learner])
            if ended:
                break
            action, mover = env.unwrapped.action_masks().argmax(), learner
            observation, earned, ended, truncated, info = env.step(action)
            aec.step(action)
            assert not truncated
        ended_by_an_opponent += mover != learner and earned != 0
    assert ended_by_an_opponent


@pytest.mark.parametrize("opponent", ["random", ["random", "greedy"]])
def test_a_seed_fixes_the_opponents_too(opponent):
    one, other = (gymnasium.make(FLIP, opponent=opponent, players=3) for _ in range(2))
    episode(other)
    assert data_equivalence((episode(one, 1), episode(one)), (episode(other, 1), episode(other)))
    assert not data_equivalence(episode(one, 1), episode(other, 2))


def test_unseeded_opponents_differ():
    deal = {"moves": finished_history("flip_over_frog")[0][:8]}
    replies = {gymnasium.make(FLIP, seat=1).reset(options=deal)[0][:64].tobytes() for _ in range(8)}
    assert len(replies) > 1


def test_seats_are_drawn_unless_one_is_given():
    drawn, fixed = gymnasium.make(FLIP, players=3), gymnasium.make(FLIP, players=3, seat=2)
    assert {drawn.reset(seed=seed)[1]["seat"] for seed in range(30)} == {0, 1, 2}
    assert {fixed.reset()[1]["seat"] for _ in range(10)} == {2} == {fixed.unwrapped.seat}


def test_an_opponent_with_memory_is_reset_for_each_episode_and_keeps_to_one_seat():
    game, seats_seen = frog_envs.load("flip_over_frog", players=3), []

    class Remembering:
        def reset(self, seed):
            self.seats = set()
            seats_seen.append(self.seats)

        def act(self, observation):
            self.seats.add(int(observation["observation"][game.observation_fields["seat"]].argmax()))
            return observation["action_mask"].argmax()

    env = gymnasium.make(FLIP, players=3, seat=0, opponent=Remembering())
    episode(env, 0), episode(env)
    assert seats_seen == [{1}, {2}, {1}, {2}]


@pytest.mark.parametrize("unplayed", [0, 1])
def test_a_game_that_ends_inside_reset_is_reported_by_the_first_step(unplayed):
    history, returns = finished_history(
        "mosquito_race", deck=dict.fromkeys(["steal", "swap", "back", "again", "release"], 0)
    )
    assert history[-1] == "keep" and returns[0] != 0
    state = frog_envs.load("mosquito_race").new_state()
    for move in history[:-1]:
        state.play(move)
    seat = 1 - state.player
    env = gymnasium.make(IDS["mosquito_race"], seat=seat)
    _, info = env.reset(options={"moves": history[: len(history) - unplayed]})
    assert not info["action_mask"].any()
    assert env.step(0)[1:4] == (returns[seat], True, False)


def test_bad_moves_leave_the_episode_alone_and_unknown_options_are_ignored():
    env = gymnasium.make(FLIP)
    mask = env.reset(seed=0, options={"colour": "red"})[1]["action_mask"]
    with pytest.raises(IllegalMoveError, match=r"options\['moves'\]\[0\]"):
        env.reset(seed=1, options={"moves": ["hop"]})
    assert np.array_equal(env.unwrapped.action_masks(), mask)


@pytest.mark.parametrize(("reward", "cost"), [("win", -1), ("margin", -8)])
def test_a_masked_action_forfeits(reward, cost):
    env = gymnasium.make(FLIP, reward=reward, players=3)
    _, info = env.reset(seed=0)
    with pytest.warns(UserWarning, match="Illegal move made"):
        _, earned, ended, truncated, info = env.step(info["action_mask"].argmin())
    assert (earned, ended, truncated, info["action_mask"].any()) == (cost, True, False, False)
    with pytest.warns(UserWarning, match="call reset"):
        assert env.step(0)[1:3] == (0, True)
    assert data_equivalence(episode(env, 3), episode(gymnasium.make(FLIP, reward=reward, players=3), 3))


@pytest.mark.parametrize("action", ["masked", -1, 10**6, 10**30, 1.0, None, "a1", [0, 1], True])
def test_a_refused_action_changes_nothing(action):
    env = gymnasium.make(FLIP, on_illegal="raise" if action == "masked" else "forfeit").unwrapped
    mask = env.reset(seed=0)[1]["action_mask"]
    twin = copy.deepcopy(env)
    with pytest.raises(IllegalMoveError, match=r"is illegal|not in action space"):
        env.step(mask.argmin() if action == "masked" else action)
    assert data_equivalence(env.step(np.array(mask.argmax())), twin.step(np.uint8(mask.argmax())))


def test_a_pickle_keeps_the_game_in_progress():
    env = gymnasium.make(FLIP, opponent="greedy")
    action = env.reset(seed=0)[1]["action_mask"].argmax()
    assert data_equivalence(pickle.loads(pickle.dumps(env)).step(action), env.step(action))


def test_later_steps_leave_earlier_arrays_alone():
    env = gymnasium.make(FLIP, opponent=First())
    first = env.reset(seed=0)
    kept = copy.deepcopy(first)
    episode(env, 1)
    assert data_equivalence(first, kept)


def test_a_failed_opponent_is_named_and_the_learner_cannot_move_for_it():
    class Broken:
        def act(self, observation):
            return -1

    env = gymnasium.make(FLIP, seat=0, opponent=Broken())
    action = env.reset(seed=0)[1]["action_mask"].argmax()
    with pytest.raises(AgentError, match="'Broken' moved illegally"):
        env.step(action)
    with pytest.raises(ResetNeeded):
        env.unwrapped.step(action)


def test_rendering():
    text, picture = (gymnasium.make(FLIP, render_mode=mode) for mode in ("ansi", "rgb_array"))
    with warnings.catch_warnings(action="error"):
        text.reset(seed=0), picture.reset(seed=0)
        assert isinstance(text.render(), str)
        assert picture.render().shape[2] == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"opponent": "gredy"}, "did you mean 'greedy'"),
        ({"opponent": []}, "at least one agent"),
        ({"opponent": 3}, "not an agent"),
        ({"seat": 2}, "seat must be a whole number from 0 to 1"),
        ({"reward": "points"}, "unknown reward"),
        ({"on_illegal": "ignore"}, "unknown on_illegal"),
        ({"player": 3}, "did you mean 'players'"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(FrogError, match=message):
        gymnasium.make(FLIP, **arguments)


def test_size_is_a_rule_option():
    assert gymnasium.make(FLIP, size=3).unwrapped.game.rules["size"] == 3


def test_a_users_subclass_is_unpickled_with_renamed_attributes_too():
    class Mine(LearnerEnv):
        pass

    stored, loaded = vars(Mine("mosquito_race", seat=1)), Mine.__new__(Mine)
    stored["_terms"] = stored.pop("_settings")
    loaded.__setstate__(stored)
    assert loaded.reset(seed=0)[1]["seat"] == 1
