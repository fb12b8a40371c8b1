"""What holds for every built-in agent."""

import copy
import pickle

import numpy as np
import pytest

import frog_agents
import frog_envs
from frog_agents.belief.recalling import recalled
from frog_agents.core.game_agents import kernels_for
from frog_envs import FrogError
from frog_envs.engine.generator import new_generators, seed_states
from frog_train import evaluate

NAMES = ["random", "greedy", "expert", "ismcts:40", "pretrained", "argmax:pretrained", "search:40:pretrained"]
ARROWS = [{"name": name, "arrows": ["N", "SE"], "count": 8} for name in "abcd"]
RULES = [
    ("flip_over_frog", {}),
    ("flip_over_frog", {"players": 4, "tiles": "rotating", "memory": False}),
    ("flip_over_frog", {"size": 2, "snakes": 16, "hand": 1, "colours": 2, "memory": False}),
    ("flip_over_frog", {"size": 6, "snakes": 16, "hand": 6, "players": 3, "tiles": ARROWS, "rematches": 8}),
    ("mosquito_race", {}),
    (
        "mosquito_race",
        {"players": 4, "swap": "any", "deck": dict.fromkeys(["steal", "swap", "back", "again"], 100)},
    ),
    (
        "mosquito_race",
        {"players": 3, "aiming": False, "miss": 0.9, "track": [3] * 4, "deck": {"mosquito": 0}},
    ),
    ("mosquito_race", {"track": [3] * 60, "boxes": [1, 2, 5, 7, 11, 12], "accuracy": 1, "miss": 0}),
]


def state_after(game, moves):
    state = game.new_state()
    for move in moves:
        state.play(move)
    return state


@pytest.mark.parametrize(("name", "rules"), RULES)
def test_scripts_and_search_play_any_rules(name, rules):
    game = frog_envs.load(name, **rules)
    for agent, opponent in (("expert", "greedy"), ("ismcts:30", "random"), ("ismcts:1", "expert")):
        assert evaluate(game, agent, opponent, games=6).games == 6  # an illegal move would raise


@pytest.mark.parametrize(("name", "rules"), RULES)
def test_an_imagined_position_gives_the_observation_that_it_came_from(name, rules):
    game = frog_envs.load(name, **rules)
    real, imagined = frog_envs.Batch(game, 32, 0), frog_envs.Batch(game, 32, 0)
    agent, generators = frog_agents.load("random", game, 0), new_generators(seed_states(0, 32))
    for _ in range(60):
        imagined.positions[:] = recalled(game, real.observations)
        kernels_for(game, "frog_agents.belief.kernels").deal_secrets(
            game.engine.setups, real.observations, imagined.positions, generators
        )
        seen, masks = imagined.observe(real.player)
        # Without memory, a face-up frog's shape is not recalled, and only `unseen` depends on it.
        compared = np.ones(game.observation_size, bool)
        compared[game.observation_fields["unseen"]] = rules.get("memory", True)
        assert np.array_equal(seen[:, compared], real.observations[:, compared])
        assert np.array_equal(masks, real.masks)
        assert (imagined.positions["pile"] >= 0).all()
        assert np.array_equal(imagined.positions["pile"].sum(axis=1), real.positions["pile_size"])
        real.step(agent.act_batch(real.observations, real.masks))


@pytest.mark.parametrize("name", NAMES)
def test_positions_that_differ_only_in_secrets_give_the_same_seeded_move(name):
    frog, race = (frog_envs.load(game) for game in frog_envs.GAMES)
    own_hand = ["draw red-plus", "draw blue-cross", "draw snake"]
    pairs = [
        [
            state_after(frog, ["colour red", f"colour {colour}", *own_hand, *[f"draw {tile}"] * 3])
            for colour, tile in (("blue", "snake"), ("green", "green-plus"))
        ],
        [state_after(race, ["aim 1", "land 1", f"draw {card}", "keep"]) for card in ("fish", "steal")],
    ]
    for states in pairs:
        for seed in range(4):
            moves = {
                frog_agents.load(name, state.game, seed).act(state.observe(state.player)) for state in states
            }
            assert len(moves) == 1


@pytest.mark.parametrize("game", frog_envs.GAMES)
@pytest.mark.parametrize("name", NAMES)
def test_seeds_repeat_through_reset_copy_and_pickle(name, game):
    game = frog_envs.load(game)
    batch, agent = frog_envs.Batch(game, 8, 0), frog_agents.load(name, game, 3)
    twins = [copy.deepcopy(agent), pickle.loads(pickle.dumps(agent))]
    first = agent.act_batch(batch.observations, batch.masks).tolist()
    agent.reset(3)
    assert all(each.act_batch(batch.observations, batch.masks).tolist() == first for each in (agent, *twins))


@pytest.mark.parametrize("name", NAMES)
def test_no_agent_moves_without_its_mask(name):
    game = frog_envs.load("flip_over_frog")
    batch, agent = frog_envs.Batch(game, 16, 0), frog_agents.load(name, game, 0)
    narrowed = batch.masks * (batch.masks.cumsum(axis=1) <= 2)
    assert narrowed[np.arange(16), agent.act_batch(batch.observations, narrowed)].all()
    with pytest.raises(FrogError, match="not to move"):
        agent.act({"observation": batch.observations[0], "action_mask": 0 * batch.masks[0]})
    with pytest.raises(FrogError, match="action_mask"):
        agent.act(batch.observations[0])
    with pytest.raises(FrogError, match="do not fit"):
        agent.act_batch(batch.observations[:, :-1], batch.masks)


@pytest.mark.parametrize("game", frog_envs.GAMES)
@pytest.mark.parametrize("fill", [0.0, 1.0, 7.0, np.nan])
def test_an_impossible_observation_never_reaches_compiled_search(game, fill):
    game = frog_envs.load(game)
    batch = frog_envs.Batch(game, 1, 0)
    with pytest.raises(FrogError, match="not what a seat to move observes"):
        frog_agents.load("ismcts:10", game).act_batch(np.full_like(batch.observations, fill), batch.masks)


@pytest.mark.parametrize("fill", [0.0, 1.0, 7.0, np.nan])
def test_an_impossible_observation_never_reaches_flip_over_frogs_compiled_counts(fill):
    game = frog_envs.load("flip_over_frog")
    batch = frog_envs.Batch(game, 1, 0)
    with pytest.raises(FrogError, match="not what a seat to move observes"):
        frog_agents.load("pretrained", game).act_batch(np.full_like(batch.observations, fill), batch.masks)


def test_random_is_uniform():
    game = frog_envs.load("mosquito_race")
    batch = frog_envs.Batch(game, 8000, 0)
    counts = np.bincount(frog_agents.load("random", game, 0).act_batch(batch.observations, batch.masks))
    assert counts == pytest.approx([2000] * 4, abs=150)


def test_greedy_flips_a_rival_and_aims_for_flowers():
    frog = frog_envs.load("flip_over_frog", hand=1)
    state = state_after(
        frog,
        ["colour red", "colour blue", "draw green-plus", "draw blue-plus", "green-plus a1", "draw snake"],
    )
    moves = {
        state.move_name(frog_agents.load("greedy", frog, seed).act(state.observe(1))) for seed in range(20)
    }
    assert moves == {"blue-plus b1", "blue-plus a2"}
    race = frog_envs.load("mosquito_race")
    assert (
        race.new_state().move_name(frog_agents.load("greedy", race).act(race.new_state().observe(0)))
        == "aim 3"
    )


@pytest.mark.parametrize(("name", "games"), [("flip_over_frog", 600), ("mosquito_race", 12_000)])
def test_each_script_beats_the_one_below(name, games):
    game = frog_envs.load(name)
    assert evaluate(game, "greedy", "random", games=games).low > 0.6
    assert evaluate(game, "expert", "greedy", games=games).low > 0.5


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("exprt", "did you mean 'expert'"),
        ("ismcts", "write ismcts:N"),
        ("ismcts:many", "not 'many'"),
        ("ismcts:-1", "from 1 to 1,000,000"),
        ("search:10", "must end in a run folder"),
        ("search:10:greedy", "must end in a run folder"),
        ("argmax:none/at/all", "no such file"),
        ("x" * 5000, "unknown agent"),
        ("", "unknown agent"),
        (3, "must be text or a path"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_name_is_explained(name, cause):
    with pytest.raises(FrogError, match=cause):
        frog_agents.load(name, frog_envs.load("mosquito_race"))
