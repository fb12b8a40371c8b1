"""Probes of what a seed gives. A run is kept as a few readable facts, and a digest of all that was seen."""

import hashlib

import gymnasium
import numpy as np

import frog_agents
import frog_envs
import frog_train

VIEWS = {"flip_over_frog": "frog_envs:FlipOverFrog-v0", "mosquito_race": "frog_envs:MosquitoRace-v0"}
WITH_PRETRAINED = [(name, {"players": players}) for name in VIEWS for players in (2, 3, 4)]
WITH_PRETRAINED += [("flip_over_frog", {"tiles": "rotating"})]
STEPS = 120  # several games, so that the deals after the first are held too


def digest(arrays):
    whole = np.concatenate([np.asarray(each, np.float64).ravel() for each in arrays])
    return hashlib.sha256(np.rint(whole * 10_000).astype("<i8").tobytes()).hexdigest()[:12]


def middle(masks):
    """The middle legal action of each mask: a rule for moving that needs no generator."""
    counts = np.cumsum(np.asarray(masks, np.int64), axis=-1)
    return (counts > counts[..., -1:] // 2).argmax(axis=-1)


class Middle:
    def act(self, observation):
        return int(middle(observation["action_mask"]))


def _label(name, rules):
    return " ".join([name, *(f"{key}={value}" for key, value in rules.items())])


def _aec(name, maker, **arguments):
    env, seen, openings = getattr(getattr(frog_envs, f"{name}_v0"), maker)(**arguments), [], []
    for seed in (7, None):
        env.reset(seed=seed)
        for _ in env.agent_iter(STEPS):
            observation, reward, ended, *_ = env.last()
            seen += [*observation.values(), reward, env.state()]
            env.step(None if ended else middle(observation["action_mask"]))
        openings.append(", ".join(env.unwrapped.game_state.history[:4]))
    return [*openings, digest(seen)]


def _batch(name, **arguments):
    batch, seen = frog_envs.Batch(frog_envs.load(name, players=3), 4, 7, **arguments), []
    for step in range(STEPS):
        if step == STEPS // 2:
            batch.reset(8, where=np.array([True, False, True, False]))
        batch.step(middle(batch.masks))
        shown = (batch.player, batch.observations, batch.masks, batch.done, batch.rewards, batch.final_scores)
        seen += [each.copy() for each in shown]
    return digest(seen)


def _single(name, **arguments):
    env, seen, seats = gymnasium.make(VIEWS[name], **arguments), [], []
    for seed in (7, None, None):
        (observation, info), ended = env.reset(seed=seed), False
        seats.append(int(info["seat"]))
        while not ended:
            observation, reward, ended, _, info = env.step(middle(info["action_mask"]))
            seen += [observation, reward]
    return [f"seats {seats}", digest(seen)]


def _vector(name, **arguments):
    envs, seen = gymnasium.make_vec(VIEWS[name], num_envs=4, **arguments), []
    _, info = envs.reset(seed=7)
    seats = info["seat"].tolist()
    for _ in range(STEPS // 2):
        observations, rewards, ended, _, info = envs.step(middle(info["action_mask"]))
        seen += [observations, rewards, ended, info["seat"]]
    return [f"seats {seats}", digest(seen)]


def _sb3(name, **arguments):
    envs = frog_train.make_sb3_vec_env(name, 4, seed=7, **arguments)
    seen = [envs.reset()]
    for _ in range(STEPS // 2):
        seen += envs.step(middle(envs.env_method("action_masks")))[:3]
    return digest(seen)


def _evaluation(name, agent, opponent):
    result = frog_train.evaluate(frog_envs.load(name, players=3), agent, opponent, games=30, seed=7)
    figures = (result.win_rate, result.ties, result.mean_score, result.opponent_mean_score, *result.by_seat)
    return [round(figure, 4) for figure in figures]


def deals():
    found = {}
    for name in VIEWS:
        found |= {
            f"{name} env": _aec(name, "env"),
            f"{name} raw_env": _aec(name, "raw_env", players=3, reward="margin", on_illegal="raise"),
            f"{name} Batch": _batch(name),
            f"{name} Batch, options": _batch(name, reward="margin", skip_forced=True, threads=1),
            f"{name} evaluate, objects": _evaluation(name, Middle(), Middle()),
            f"{name} evaluate, names": _evaluation(name, "greedy", "random"),
            f"{name} make, one seat": _single(name, seat=1, reward="margin", on_illegal="raise"),
            f"{name} make_vec, SameStep": _vector(name, autoreset_mode="SameStep"),
        }
        for view, run in {"make": _single, "make_vec": _vector, "make_sb3_vec_env": _sb3}.items():
            found[f"{name} {view}, object"] = run(name, opponent=Middle())
            found[f"{name} {view}, pool"] = run(name, opponent=["random", "greedy"], players=3)
    return found


def _moves(name, rules, agent, games):
    """An agent plays every seat. Gives the first game's first actions, and a digest of all."""
    game = frog_envs.load(name, **rules)
    batch, player, actions = frog_envs.Batch(game, games, seed=7), frog_agents.load(agent, game, seed=3), []
    for _ in range(STEPS):
        actions.append(player.act_batch(batch.observations, batch.masks))
        batch.step(actions[-1])
    return [" ".join(str(row[0]) for row in actions[:8]), digest(actions)]


def moves():
    matches = [(name, {}, agent, 4) for name in VIEWS for agent in ("random", "ismcts:30")]
    matches += [(name, {"players": players}, "greedy", 32) for name in VIEWS for players in (2, 4)]
    matches += [(name, rules, "expert", 128) for name, rules in WITH_PRETRAINED]
    return {f"{match[2]}, {_label(*match[:2])}": _moves(*match) for match in matches}


def probabilities(policy="pretrained@1"):
    """In four positions, the probability of the likeliest move and that of the middle one."""
    found = {}
    for name, rules in WITH_PRETRAINED:
        game = frog_envs.load(name, **rules)
        batch = frog_envs.Batch(game, 4, seed=7, skip_forced=True)
        for _ in range(9):
            batch.step(middle(batch.masks))
        rows = frog_agents.load(policy, game).probabilities(batch.observations, batch.masks)
        picked = [*rows.max(axis=1), *rows[np.arange(len(rows)), middle(batch.masks)]]
        found[_label(name, rules)] = [round(float(each), 4) for each in picked]
    return found


def opinion(agent, game):
    """The value and the first legal actions' probabilities, in one position."""
    batch = frog_envs.Batch(game, 1, seed=7, skip_forced=True)
    for _ in range(4):
        batch.step(middle(batch.masks))
    if hasattr(agent, "assess"):
        row, value = agent.assess({"observation": batch.observations[0], "action_mask": batch.masks[0]})
    else:
        row, value = agent.probabilities(batch.observations, batch.masks)[0], 0
    return [round(float(each), 6) for each in (value, *row[np.flatnonzero(batch.masks[0])][:4])]
