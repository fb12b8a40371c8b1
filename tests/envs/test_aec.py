"""The PettingZoo environments, and the faults that users of similar ones report."""

import copy
import inspect
import pickle
import random

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, seed_test

import frog_envs
from envs_support import each_game, each_player_count, finish, legal_action, make_env, masked_action
from frog_envs import Batch, FrogError, IllegalMoveError

# Seat 0 finishes with the bonus. Then seat 1 draws three mosquitoes, and seat 2 has the last move.
SHORT_RACE = {"players": 3, "track": [3, 0, 0, 0], "boxes": [1, 5]}
BEFORE_THE_LAST_MOVE = ["aim 5", "land 5", "aim 1", "land 1", *["draw mosquito"] * 3, "keep"]


def started(name, steps=0, **arguments):
    env, rng = make_env(name, **arguments), random.Random(0)
    env.reset(seed=1)
    for _ in range(steps):
        env.step(legal_action(env, rng))
    return env


@each_game
@each_player_count
@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")  # advice against masks in a Dict space
def test_pettingzoos_own_checks(name, players):
    api_test(make_env(name, players=players), num_cycles=100)
    seed_test(lambda: make_env(name, players=players), num_cycles=50)


@each_game
@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="the registry came with PettingZoo 1.27")
def test_the_registry_makes_an_environment(name):
    env = pettingzoo.make("aec", f"frog_envs/{name}-v0", players=3)
    env.reset(seed=1)
    assert finish(env) == finish(started(name, players=3))


@each_game
def test_a_seed_fixes_later_episodes_too(name):
    def episodes(*seeds):
        env = make_env(name)
        return [env.reset(seed=seed) or finish(env) for seed in seeds]

    first, second, third = episodes(1, None, 2)
    assert first != second and first != third
    assert episodes(3, np.int64(1), None)[1:] == [first, second]


@each_game
def test_an_environment_deals_what_a_batchs_first_game_does(name):
    env, rng = started(name), random.Random(0)
    batch = Batch(env.game, 1, seed=1, restart=False)
    while not batch.done[0]:
        assert np.array_equal(env.last()[0]["observation"], batch.observations[0])
        action = legal_action(env, rng)
        env.step(action)
        batch.step([action])
    assert list(env.rewards.values()) == batch.rewards[0].tolist()


@pytest.mark.parametrize(("reward", "expected"), [("win", [-0.5, 1, -0.5]), ("margin", [0.5, 2, -2.5])])
def test_every_seat_is_paid_when_another_makes_the_last_move(reward, expected):
    env = make_env("mosquito_race", reward=reward, accuracy=1, miss=0, **SHORT_RACE)
    env.reset(options={"moves": BEFORE_THE_LAST_MOVE})
    assert (env.agent_selection, env.last()[1]) == ("player_2", 0)
    env.step(env.game_state.action_of("aim 5"))
    ends = [(agent, *result) for agent, _, _, *result in finish(env)]
    assert ends == [(f"player_{seat}", paid, True, False, {}) for seat, paid in enumerate(expected)]
    assert env.agents == []


@each_game
@each_player_count
def test_summed_rewards_are_the_returns(name, players):
    env = started(name, players=players)
    totals = dict.fromkeys(env.possible_agents, 0.0)
    for agent, _, _, reward, *_ in finish(env):
        totals[agent] += reward
    assert list(totals.values()) == env.game_state.returns()


@each_game
def test_nothing_handed_out_is_overwritten_or_shared(name):
    env = started(name, steps=3)
    seen, *_, info = env.last()
    arrays = [*seen.values(), env.state()]
    kept = copy.deepcopy(arrays)
    info["mine"] = 1
    for array in env.last()[0].values():
        array.fill(1)
    assert finish(env) == finish(started(name, steps=3))
    assert all(map(np.array_equal, arrays, kept))


@each_game
@pytest.mark.parametrize("twin_of", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_with_the_game_in_progress(name, twin_of):
    env = started(name, steps=5, players=3, reward="margin")
    twin = twin_of(env)
    assert twin.unwrapped.game_state.history == env.game_state.history
    assert finish(twin) == finish(env)
    assert twin_of(make_env(name)).possible_agents == ["player_0", "player_1"]


@each_game
@each_player_count
@pytest.mark.parametrize("reward", ["win", "margin"])
def test_a_masked_action_forfeits(name, players, reward):
    env = started(name, steps=3, players=players, reward=reward)
    offender = env.agent_selection
    loss = 1 if reward == "win" else {"flip_over_frog": 8, "mosquito_race": 32}[name]
    with pytest.warns(UserWarning, match="Illegal move.*legal moves"):
        env.step(masked_action(env))
    ends = finish(env)
    assert [agent for agent, *_ in ends] == env.possible_agents
    for agent, _, mask, paid, terminated, truncated, _ in ends:
        assert paid == (-loss if agent == offender else loss / (players - 1))
        assert terminated and not truncated and not any(mask)


@each_game
@pytest.mark.parametrize("dead_steps", [0, 1, 2])
def test_a_reset_after_a_forfeit_equals_a_new_environment(name, dead_steps):
    env = started(name, steps=3, raw=True, on_illegal="forfeit")
    with pytest.warns(UserWarning):
        env.step(masked_action(env))
    for _ in range(dead_steps):
        env.step(None)
    env.reset(seed=1)
    assert finish(env) == finish(started(name))


@each_game
@pytest.mark.parametrize("arguments", [{"raw": True}, {"on_illegal": "raise"}])
def test_a_masked_action_can_raise_and_change_nothing(name, arguments):
    env = started(name, steps=3, **arguments)
    with pytest.raises(IllegalMoveError, match="legal moves"):
        env.step(masked_action(env))
    assert finish(env) == finish(started(name, steps=3))


@pytest.mark.parametrize("action", [-1, 10, 2**70, None, 1.0, True, "aim 1", [0], [[0], 0], np.array([0])])
def test_an_action_outside_the_space_raises_and_never_forfeits(action):
    env = started("mosquito_race")
    with pytest.raises(IllegalMoveError, match="whole number from 0 to 9, not") as raised:
        env.step(action)
    assert isinstance(raised.value, AssertionError)
    assert finish(env) == finish(started("mosquito_race"))


@pytest.mark.parametrize("kind", [np.int8, np.uint64, np.int64, np.array])
def test_numpy_integers_are_actions(kind):
    env = started("mosquito_race")
    env.step(kind(2))
    assert env.game_state.history[0] == "aim 3"


def test_a_reset_can_start_from_moves_and_ignores_other_options():
    env, moves = make_env("flip_over_frog"), ["colour green", "colour red", "draw snake"]
    env.reset(options={"moves": moves, "other": 1})
    assert (env.game_state.history[:3], len(env.game_state.history)) == (moves, 8)


def test_a_reset_to_a_finished_game_pays_out():
    env = make_env("mosquito_race", **SHORT_RACE)
    env.reset(options={"moves": [*BEFORE_THE_LAST_MOVE, "aim 1", "miss"]})
    assert [reward for _, _, _, reward, *_ in finish(env)] == [-0.5, 1, -0.5]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seed": 5, "options": {"moves": ["aim 1", "lnd 1"]}}, r"\['moves'\]\[1\].*did you mean 'land 1'"),
        ({"options": {"moves": "aim 1"}}, "must be a list of move names"),
        ({"options": ["aim 1"]}, "options must be a dict"),
        ({"seed": -1}, "seed must be a whole number"),
        ({"seed": 1.5}, "seed must be a whole number"),
    ],
)
def test_a_bad_reset_changes_nothing(arguments, message):
    env = started("mosquito_race", steps=3)
    with pytest.raises(FrogError, match=message):
        env.reset(**arguments)
    assert finish(env) == finish(started("mosquito_race", steps=3))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"reward": "margn"}, "unknown reward 'margn'; did you mean 'margin'"),
        ({"on_illegal": "ignore"}, "unknown on_illegal 'ignore'; choose from raise, forfeit"),
        ({"render_mode": "asci"}, "did you mean 'ansi'"),
        ({"player": 3}, "did you mean 'players'"),
    ],
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises(FrogError, match=message):
        make_env("flip_over_frog", **arguments)


def test_calls_out_of_order_get_pettingzoos_messages():
    env = make_env("mosquito_race")
    for call in (lambda: env.step(0), lambda: env.observe("player_0"), env.state, env.render, env.agent_iter):
        with pytest.raises(AssertionError, match="reset"):
            call()
    with pytest.raises(AttributeError, match="before reset"):
        env.last()
    env.reset()
    with pytest.raises(AssertionError, match="need to call step"):
        list(env.agent_iter())
    with pytest.raises(FrogError, match="unknown agent 'player_2'"):
        env.observe("player_2")


@each_game
def test_state_is_every_observation_and_then_the_pile(name):
    env = started(name, steps=6, players=3)
    views = np.concatenate([env.observe(agent)["observation"] for agent in env.agents])
    supply = env.game.options.supply
    assert np.array_equal(env.state()[: len(views)], views)
    assert (env.state()[-len(supply) :] * supply).sum() == pytest.approx(env.game_state.position.pile_size)


@each_game
def test_ansi_shows_the_whole_table(name):
    env = started(name, steps=6, render_mode="ansi")
    assert env.render() == env.game_state.describe()
    with pytest.warns(UserWarning, match="render_mode"):
        assert started(name).render() is None


def test_copies_of_a_new_environment_deal_different_games():
    original = make_env("flip_over_frog", hand=6)
    copies = [copy.deepcopy(original) for _ in range(8)]
    assert len({env.reset() or tuple(env.game_state.history) for env in copies}) == 8


@pytest.mark.parametrize("flags", ["truncations", "terminations"])
@pytest.mark.parametrize("ended", [["player_0", "player_1", "player_2"], ["player_0"], ["player_2"]])
def test_a_wrapper_can_end_the_episode(flags, ended):
    env, moves = started("flip_over_frog", players=3), 0
    getattr(env, flags).update(dict.fromkeys(ended, True))
    for _ in env.agent_iter(20):
        seen, reward, terminated, truncated, _ = env.last()
        assert reward == 0
        env.step(None if terminated or truncated else seen["action_mask"].argmax())
        moves += not (terminated or truncated)
    assert (env.agents, moves) == ([], 2 if ended == ["player_2"] else 0)


def test_a_wrappers_infos_last_until_the_next_reset():
    env = started("flip_over_frog")
    env.infos["player_1"]["mine"] = 1
    env.step(legal_action(env, random.Random(0)))
    assert env.last()[4] == {"mine": 1}
    env.reset()
    assert env.infos == {"player_0": {}, "player_1": {}}


@each_game
def test_max_cycles_truncates_each_episode(name):
    env = make_env(name, players=3, max_cycles=2)
    for _ in range(2):
        env.reset(seed=1)
        ends = []
        for _ in env.agent_iter():
            seen, *end, _ = env.last()
            env.step(None if end[2] else seen["action_mask"].argmax())
            ends.append(end)
        assert ends == [[0, False, False]] * 6 + [[0, False, True]] * 3
    assert finish(started(name, max_cycles=1000)) == finish(started(name))


@each_game
def test_each_game_has_a_class_that_can_be_extended(name):
    module = getattr(frog_envs, f"{name}_v0")

    class Mine(module.raw_env):
        def __init__(self):
            super().__init__(players=3)

    mine = Mine()
    mine.reset(seed=1)
    assert finish(mine) == finish(started(name, players=3))
    assert type(module.env().unwrapped) is type(frog_envs.env(name)) is module.raw_env
    assert pickle.loads(pickle.dumps(module.env))().game == frog_envs.load(name)


@each_game
def test_the_docstring_is_true_of_the_game(name):
    env = make_env(name)
    game, text = env.game, " ".join(type(env).__doc__.split())
    assert inspect.getmodule(env).__doc__ == type(env).__doc__
    assert f"{game.observation_size} numbers" in text and f"{game.num_actions} actions" in text
    for names in (list(game.observation_fields), list(game.rules)):
        assert f"`{'`, `'.join(names[:-1])}` and `{names[-1]}`." in text


def test_an_unknown_keyword_is_also_pythons_usual_error():
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'") as raised:
        make_env("mosquito_race", frameskip=1)
    assert isinstance(raised.value, FrogError)


def test_the_render_mode_can_be_changed():
    env = started("mosquito_race")
    env.render_mode = "ansi"
    assert env.render() == env.game_state.describe()


def test_the_names_in_the_first_releases_pickles_still_load():
    make, renderer = (
        pickle.loads(f"cfrog_envs.{name}\n.".encode()) for name in ("aec\n_make", "rendering\nRenderer")
    )
    env = make("mosquito_race", on_illegal="raise", players=3)
    assert isinstance(env._renderer, renderer)
    del env.max_cycles
    env = pickle.loads(pickle.dumps(env))
    env.reset(seed=1)
    assert finish(env) == finish(started("mosquito_race", players=3))
