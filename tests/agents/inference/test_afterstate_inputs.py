import numpy as np
import pytest

import frog_agents
import frog_envs
from frog_agents.networks.contract import positions
from frog_envs import FrogError
from frog_envs.checking import CheckError

FROG, RACE = frog_envs.load("flip_over_frog"), frog_envs.load("mosquito_race")
WITH_FEATURES = (
    "class LiarsDice(Game):\n",
    """@compiled
def move_features(setup, position, move, features):
    features[0] = position.dice[1 - position.player]
    play_move(setup, position, move)
    features[1] = position.player == OVER


class LiarsDice(Game):
    def move_feature_names(self):
        return ["rivals_die", "ends"]

""",
)


def states_of(game, count):
    batch, agent = frog_envs.Batch(game, 1, 0), frog_agents.load("random", game, 0)
    for _ in range(count):
        yield batch.state(0)
        batch.step(agent.act_batch(batch.observations, batch.masks))


def afterstates_of(state, inputs="observation", seed=0):
    seen = state.observe(state.player)
    return frog_agents.afterstates(state.game, [seen["observation"]], [seen["action_mask"]], inputs, seed)


@pytest.mark.parametrize("game", [FROG, RACE], ids=repr)
def test_an_afterstate_is_what_the_mover_observes_once_the_move_is_played(game):
    compared = 0
    for state in states_of(game, 24):  # too early for a secret to end the game
        _, actions, inputs = afterstates_of(state)
        assert actions.tolist() == np.flatnonzero(state.observe(state.player)["action_mask"]).tolist()
        for action, described in zip(actions, inputs, strict=True):
            after = state.copy()
            after.play_action(action)
            assert np.array_equal(described, after.observe(state.player)["observation"])
            compared += 1
    assert compared > 50


def test_afterstates_tell_nothing_that_the_observation_does_not(edited_dice):
    """These features try to: the first is the rival's die."""
    game, told = edited_dice(*WITH_FEATURES)({}), {}
    assert frog_envs.check(game, games=3).cases["features"] > 2
    for die in range(1, 7):
        state = game.new_state()
        for step in ("roll 2", f"roll {die}"):
            state.play(step)
        told[die] = [afterstates_of(state, "features", seed)[2][0, 0] for seed in range(120)]
    assert all(each == told[1] for each in told.values())
    assert np.bincount(np.array(told[1], int), minlength=6).min() > 8  # every face, about evenly
    assert frog_agents.move_feature_names(game) == ["rivals_die", "ends"]


@pytest.mark.parametrize("game", [FROG, RACE], ids=repr)
@pytest.mark.parametrize("inputs", ["observation", "features"])
def test_a_rows_afterstates_do_not_depend_on_the_other_rows(game, inputs):
    observations, masks = (each[::7].copy() for each in positions(game))
    observations[3], masks[3] = 0, 0  # a seat that is not to move
    rows, actions, together = frog_agents.afterstates(game, observations, masks, inputs)
    assert np.array_equal([rows, actions], masks.nonzero())
    assert together.dtype == np.float32 and 0.1 < together.std() < 2
    for row in range(3, len(masks), 9):
        alone = frog_agents.afterstates(game, observations[[row]], masks[[row]], inputs)[2]
        assert np.array_equal(alone, together[rows == row])


def test_flip_over_frogs_features_are_what_their_names_say():
    names = frog_agents.move_feature_names(FROG)
    assert len({*names}) == len(names)
    for state in states_of(FROG, 12):
        _, actions, features = afterstates_of(state, "features")
        after = state.copy()
        after.play_action(actions[-1])
        seen = after.observe(state.player)["observation"] * FROG.observation_scale
        face_up, raised = (seen[FROG.observation_fields[name]] for name in ("face_up", "raised"))
        named = dict(zip(names, features[-1], strict=True))
        assert named["other2.score"] == pytest.approx((face_up[32:48].sum() - 16 / 5) / 2, abs=1e-5)
        assert named["rival1.raised.other3"] == pytest.approx((raised[7] - 2) / 2, abs=1e-5)


def test_the_races_features_show_the_aim():
    _, _, features = afterstates_of(state := RACE.new_state(), "features")
    flowers = state.observe(0)["observation"][RACE.observation_fields["flowers"]] * 3
    assert features.shape[1] == len(frog_agents.move_feature_names(RACE))
    assert features[2, 0] == pytest.approx(flowers[:4] @ [0.1, 0.1, 0.45, 0.1])
    assert np.array_equal(features[:, 1:5], np.eye(4))


def test_bad_input_is_named(liars_dice):
    observations, masks = (each[:2] for each in positions(FROG))
    for arguments, problem in [
        ((FROG, observations, masks, "feature"), "inputs must be 'observation' or 'features'"),
        ((FROG, observations, masks[:1]), "do not fit"),
        ((FROG, observations * 2, masks), "rescaled"),
        ((FROG, observations, 1 - masks), "allows a move that its observation does not"),
        ((FROG, observations, 1 - masks, "features"), "allows a move that its observation does not"),
        ((liars_dice, [], [], "features"), "a compiled function move_features"),
    ]:
        with pytest.raises(FrogError, match=problem):
            frog_agents.afterstates(*arguments)


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        (('["rivals_die", "ends"]', '["rivals_die"]'), "index is out of range; it has 1 features"),
        (("= position.player == OVER", "= 1 / (move - move)"), "gives ends = inf"),
    ],
)
def test_check_finds_faulty_features(edited_dice, edit, problem):
    with pytest.raises(CheckError, match=problem):
        frog_envs.check(edited_dice(*WITH_FEATURES, *edit)({}), games=2)
