"""What agents may reply, what they remember, and the seeds that they get."""

import copy
import re
import sys
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest

import frog_agents
import frog_envs
from frog_agents import AgentError
from frog_agents.naming.players import LoadedPlayer
from frog_envs import FrogError
from frog_train import evaluate
from gym_support import IDS, First

RACE, FLIP = frog_envs.load("mosquito_race"), frog_envs.load("flip_over_frog")


def both_ways(agent):
    """Calls that ask for the race's first move, in a single game and in a batch."""
    player = LoadedPlayer(agent, RACE)
    return (
        lambda: player.choose(RACE.new_state()),
        lambda: player.choose_batch(frog_envs.Batch(RACE, 1), np.array([0]))[0].item(),
    )


def replying(reply):
    return SimpleNamespace(act=lambda seen: reply), SimpleNamespace(act=print, act_batch=lambda *_: [reply])


@pytest.mark.parametrize("reply", [2, np.uint8(2), np.array(2), "aim 3", np.str_("aim 3")])
def test_an_action_or_a_legal_moves_name_is_accepted(reply):
    assert [ask() for agent in replying(reply) for ask in both_ways(agent)] == [2] * 4


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ("aim 9", "'aim 9' is illegal for seat 0"),
        ("land 1", "'land 1' is illegal for seat 0"),
        (4, "action 4 (keep) is illegal"),
        (-1, "action -1 is illegal"),
        (2**70, f"action {2**70} is illegal"),
        (1.0, "1.0 is neither a whole number nor a move's name"),
        (True, "True is neither"),
        (None, "None is neither"),
        ((1, 0.5), "(1, 0.5) is neither"),
    ],
)
def test_an_error_shows_the_value_that_was_given(reply, message):
    for agent in replying(reply):
        for ask in both_ways(agent):
            with pytest.raises(AgentError, match=re.escape(message)):
                ask()


@pytest.mark.parametrize("given", [None, 1, [0, 0], np.zeros((1, 1), int)])
def test_a_batchs_replies_must_be_one_a_row(given):
    with pytest.raises(AgentError, match="must give 1 moves, not " + re.escape(repr(given))):
        both_ways(SimpleNamespace(act=print, act_batch=lambda *_: given))[1]()


@pytest.mark.parametrize("name", ["random", "greedy", "expert", "ismcts:4", "pretrained"])
@pytest.mark.parametrize("game", [RACE, FLIP], ids=lambda game: game.name)
def test_one_act_is_a_batch_of_one(game, name):
    one, many, batch = (*(frog_agents.load(name, game, 5) for _ in range(2)), frog_envs.Batch(game, 1, 0))
    for step in range(60):
        mask = batch.masks[0] * np.int8(1 + step % 3)  # any entry but 0 allows
        if step % 5 == 0 and np.count_nonzero(mask) > 1:
            mask[mask.argmax()] = 0
        action = one.act({"observation": batch.observations[0], "action_mask": mask})
        assert [action] == many.act_batch(batch.observations, mask[None]).tolist()
        one = copy.deepcopy(one) if step == 30 else one
        batch.step([action])
    assert one.act_batch(batch.observations[:0], batch.masks[:0]).shape == one.act_batch([], []).shape == (0,)


@pytest.mark.parametrize("fill", [np.nan, -1, 2, 0])
def test_one_act_refuses_what_no_game_gives(fill):
    seen = {"observation": np.full(FLIP.observation_size, fill, np.float32)}
    with pytest.raises(FrogError, match="rescaled"):
        frog_agents.load("greedy", FLIP).act(seen | {"action_mask": np.ones(FLIP.num_actions, np.int8)})


@pytest.fixture
def factories(monkeypatch):
    """The module `mine`, which notes the seed of each call."""
    module = type(sys)("mine")
    module.seeds = []

    def factory(**members):
        return lambda game, seed: module.seeds.append(seed) or SimpleNamespace(act=First().act, **members)

    module.plain, module.remembering = factory(), factory(reset=lambda seed: None)
    module.forgetful = factory(reset=lambda seed: None, has_memory=False)
    monkeypatch.setitem(sys.modules, "mine", module)
    return module


def test_a_factorys_seed_follows_the_users(factories):
    def in_a_match(seed):
        evaluate(RACE, "python:mine:plain", games=2, seed=seed)

    def in_a_view(seed):
        gymnasium.make(IDS["mosquito_race"], opponent="python:mine:plain").reset(seed=seed)

    def in_a_vector(seed):
        gymnasium.make_vec(IDS["mosquito_race"], 2, opponent="python:mine:plain").reset(seed=seed)

    for use in (in_a_match, in_a_view, in_a_vector):
        one, same, other = (use(seed) or factories.seeds[-1] for seed in (1, 1, 2))
        assert one == same != other


@pytest.mark.parametrize(("kind", "calls"), [("remembering", 12), ("forgetful", 1), ("plain", 1)])
def test_only_an_agent_with_memory_is_made_for_each_game(factories, kind, calls):
    evaluate(RACE, f"python:mine:{kind}", games=12)
    assert len(factories.seeds) == len(set(factories.seeds)) == calls


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_a_change_to_an_opponent_with_memory_is_seen_in_the_next_game(make):
    played = []

    class Changing:
        generation = 0

        def reset(self, seed):
            pass

        def act(self, observation):
            played.append(self.generation)
            return observation["action_mask"].argmax()

    opponent = Changing()
    env = make(IDS["flip_over_frog"], opponent=opponent, seat=1)
    for opponent.generation in range(3):
        env.reset()
    assert played == [0, 1, 2]


class Checking:
    """Remembers its seat, its hand and its number of turns, and checks them against what it then sees."""

    memory_size = 3

    def __init__(self):
        self.turns = []

    def act(self, observation):
        raise NotImplementedError

    def act_with_memory(self, observations, masks, memory):
        fields = FLIP.with_rules(players=3).observation_fields
        seat, colour = (observations[:, fields[name]].argmax(axis=1) for name in ("seat", "colour"))
        is_first = ~observations[:, fields["placed"]][:, :4].any(axis=1)
        assert ((memory[:, 0] == 0) == is_first).all()
        assert (memory[~is_first, 1:] == np.stack([seat, colour], axis=1)[~is_first]).all()
        self.turns += memory[:, 0].tolist()
        return masks.argmax(axis=1), np.stack([memory[:, 0] + 1, seat, colour], axis=1)


@pytest.mark.parametrize("size", [None, 5])
def test_a_batched_memory_keeps_to_its_seat_and_game(size):
    agent, rules = Checking(), {"players": 3, "snakes": 0, "rematches": 0}
    id_ = IDS["flip_over_frog"]
    env = (
        gymnasium.make_vec(id_, size, opponent=agent, **rules)
        if size
        else gymnasium.make(id_, opponent=agent, **rules)
    )
    env.reset(seed=0)
    for _ in range(40):
        if env.step(env.unwrapped.action_masks().argmax(axis=-1))[2] is True:
            env.reset()
    assert max(agent.turns) > 3 and agent.turns.count(0) > 2 * (size or 1)


def test_a_network_is_an_agent_for_its_own_rules_only():
    network = frog_agents.load("pretrained", RACE).network
    assert evaluate(RACE, network, games=20).mean_score == evaluate(RACE, "pretrained", games=20).mean_score
    with pytest.raises(FrogError, match="was built for"):
        frog_agents.load(network, RACE.with_rules(players=3))


def test_a_class_is_not_an_agent():
    with pytest.raises(FrogError, match="give an instance"):
        frog_agents.load(First, RACE)
