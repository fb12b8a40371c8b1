"""Attacks a frozen agent. The best attack's win rate is a lower bound on what can be won against it."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, overload

from frog_agents.core.agent import AgentLike, has_probabilities
from frog_agents.core.game_agents import agents_of
from frog_agents.core.random_agent import RandomAgent
from frog_agents.naming.loading import is_name, load, name_of
from frog_agents.naming.spec import AgentSpec
from frog_agents.networks.agent import policy_agent
from frog_agents.search.guided import SearchAgent
from frog_envs import FrogError, Game
from frog_envs.errors import shown, whole_number
from frog_envs.rewards import equal_return, seems_constant_sum
from frog_pickles import portable
from frog_train.attacks.inferring import InferringPlayouts, InferringSearch, PatientSearch
from frog_train.measure.evaluation import evaluate
from frog_train.measure.exact import ExactResult, exact_as_asked
from frog_train.measure.figures import Evaluation
from frog_train.measure.matches import MAX_GAMES, whole_deals
from frog_train.runs.recipe import Recipe
from frog_train.runs.request import as_path, requested_game, requested_recipe
from frog_train.selfplay.calls import OnMetrics, honouring_signal, passing_metrics
from frog_train.selfplay.outcome import Run, using_threads
from frog_train.selfplay.stages import OnStatus
from frog_train.selfplay.starting.first_network import conceals, settings_for, trained_network
from frog_train.selfplay.training import train
from frog_train.system.user_text import read_toml

DEFAULT_GAMES = 4800
SIMULATIONS = 200
STEPS_PER_SEARCHED_GAME = 10_000  # so that the searches together take about as long as the learner did
STEPS_PER_SQUARED_MOVE = 1000  # likewise for playouts, in which each move of a game plays out the rest
INFERRING, PATIENT = "inferring search", "patient search"
FEWEST_SEARCHED_GAMES = 24
SHARE_FOR_CHOOSING = 0.25  # of an attack's games, played beforehand on other deals
_SHAPE_THE_LEARNER = frozenset(("algorithm", "network", "network_options", "width", "depth", "start_from"))
_OTHER_DEALS = 2**63  # added to the seed: beyond any that a user can give


@portable
@dataclass(frozen=True)
class Attack:
    """One way of playing against the agent, and its result.

    Attributes:
        name: "learner", "warm learner", "inferring search", or a search such as "search:200:pretrained".
        win_rate: Its mean share of the win.
        low: The lower end of a 95% interval for that.
        high: The upper end.
        games: The games behind these figures.
        mean_return: Its mean return, by which attacks are judged where there are payoffs or margins.
        return_low: The lower end of a 95% interval for that.
        return_high: The upper end.
    """

    name: str
    win_rate: float
    low: float
    high: float
    games: int
    mean_return: float | None = field(default=None, compare=False)
    return_low: float | None = field(default=None, compare=False)
    return_high: float | None = field(default=None, compare=False)


@portable
@dataclass(frozen=True)
class Exploitation:
    """What `exploit` found. A win rate under an equal share means that the attacks failed, and no more.

    Attributes:
        win_rate: That of the strongest attack, on deals that had no part in choosing it.
        low: The lower end of its 95% interval.
        high: The upper end.
        best: That attack's name.
        attacks: All that were tried.
        evaluations: Their full results, by name.
        run: The learner's training run.
        mean_return: That of the strongest attack.
        return_low: The lower end of its 95% interval.
        return_high: The upper end.
        own_return: What a copy of the agent gets in the attacker's place.
    """

    win_rate: float
    low: float
    high: float
    best: str
    attacks: list[Attack]
    evaluations: dict[str, Evaluation] = field(repr=False)
    run: Run = field(repr=False)
    mean_return: float | None = field(default=None, compare=False)
    return_low: float | None = field(default=None, compare=False)
    return_high: float | None = field(default=None, compare=False)
    own_return: float = 0.0


@overload
def exploit(game: Game | str, agent: AgentLike, *, exact: Literal[True], **keywords: Any) -> ExactResult: ...
@overload
def exploit(game: Game | str, agent: AgentLike, **keywords: Any) -> Exploitation: ...
def exploit(
    game: Game | str,
    agent: AgentLike,
    *,
    exact: bool = False,
    warm: bool | None = None,
    games: int = DEFAULT_GAMES,
    search_games: int | None = None,
    config: str | os.PathLike[str] | None = None,
    rules: Mapping[str, Any] | None = None,
    out: str | os.PathLike[str] | None = None,
    on_metrics: OnMetrics | None = None,
    **settings: Any,
) -> Exploitation | ExactResult:
    """Train a learner against a frozen agent and, where that applies, also search with the agent's policy.

    Args:
        game: A game or its name.
        agent: The agent to attack, by name or as an object. It fills all the other seats.
        exact: Instead, compute a best response over the whole tree of a small game. Only `config`, `rules`,
            `reward`, `seed` and `threads` then apply.
        warm: Start the learner from the agent's own weights. By default it does, if the agent has any and
            no setting chooses the learner's network or algorithm.
        games: The games that measure the learner.
        search_games: The games that measure the search, or 0 for no search. By default, as many as take
            about the learner's time, and at most `games`.
        config: A TOML recipe for the learner.
        rules: Rule options.
        out: A new or empty folder for the learner's run; by default a new one under `runs/`.
        on_metrics: As for `train`.
        **settings: Any `[train]` setting, such as `minutes` or `reward`.

    Returns:
        The strongest attack's win rate, and every attack's; or, if `exact`, the exploitability.
    """
    game = requested_game(game, config, rules)
    if exact:
        keywords = settings | {
            "warm": warm,
            "search_games": search_games,
            "out": out,
            "on_metrics": on_metrics,
        }
        return exact_as_asked(
            game, agent, config, keywords | {"games": None if games == DEFAULT_GAMES else games}
        )
    plan = AttackPlan(game, agent, warm, games, search_games)
    folder = None if out is None else as_path("out", out)
    return plan.measure(honouring_signal(plan.train(config, settings, folder, passing_metrics(on_metrics))))


class AttackPlan:
    """The attacks on one agent. Making it checks them, so that a mistake shows before the training."""

    def __init__(
        self, game: Game, agent: AgentLike, warm: bool | None, games: int, search_games: int | None
    ) -> None:
        self.game, self.agent, self.warm = game, agent, warm
        if game.players == 1:
            raise FrogError(
                f"{game.name} has one player here, so nobody can play against the agent; "
                "--exact gives how far it falls short of the best play"
            )
        self.games = whole_number("games", games, 1, MAX_GAMES)
        self.search_games = search_games and whole_number("search_games", search_games, 0, MAX_GAMES)
        self.network = trained_network(agent, game)
        if warm and self.network is None:
            raise FrogError(f"--warm needs a trained agent to start from, not {shown(name_of(agent))}")
        victim = load(agent, game, 0)
        can_search = self.network is not None or has_probabilities(victim)
        gives_nothing_away = isinstance(victim, RandomAgent)
        self._will_search = (
            can_search and not gives_nothing_away if search_games is None else search_games > 0
        )
        if self._will_search and not can_search:
            raise FrogError(
                "there can be no search attack: it needs the probabilities of the agent's moves, "
                "and this agent has none"
            )

    def train(self, config: Any, settings: Mapping[str, Any], out: Path | None, on_status: OnStatus) -> Run:
        return train(self.recipe(config, settings), out, on_status)

    def recipe(self, config: Any, settings: Mapping[str, Any]) -> Recipe:
        """One learner against copies of the agent."""
        against = {"opponents": [self.agent], "pool_share": 1.0, "snapshots": 0, "baseline": self.agent}
        if clash := next((name for name in against if name in settings), None):
            raise FrogError(f"{clash} cannot be set: an exploiter meets only the agent that it attacks")
        implied: dict[str, Any] = against | {"final_entropy": 0.0}  # a best response needs no mixed strategy
        defaults: dict[str, Any] = {}
        if self.warm is None:
            written = read_toml(as_path("config", config)).get("train", {}) if config else {}
            chosen = [*written, *(name for name, value in settings.items() if value is not None)]
            self.warm = self.network is not None and _SHAPE_THE_LEARNER.isdisjoint(chosen)
        if self.warm and self.network is not None:
            implied |= {"start_from": self.agent, **settings_for(self.network)}
            defaults = {"learning_rate": 0.003, "entropy": 0.005}  # so that it keeps what it starts with
        return requested_recipe(self.game, config, None, settings, implied, defaults)

    def measure(self, run: Run, on_status: Callable[[float, str], None] = lambda *_: None) -> Exploitation:
        game, settings = self.game, run.recipe.train
        learner = policy_agent(game, 0, run.agent().network, likeliest=True)
        attackers: dict[str, tuple[Any, int]] = {
            "warm learner" if self.warm else "learner": (learner, self.games)
        }
        if self._will_search:
            searches, steps_per_game = self._searches()
            affordable = max(run.steps // steps_per_game, FEWEST_SEARCHED_GAMES)
            games = self.search_games or min(whole_deals(affordable, game.players), self.games)
            attackers |= {name: (search, games) for name, search in searches.items()}

        match = partial(evaluate, game, seed=settings.seed, reward=settings.reward)

        def trial(name: str) -> float:
            attacker, games = attackers[name]
            games = whole_deals(int(games * SHARE_FOR_CHOOSING), game.players)
            on_status(0, f"trying {name} in {games:,} games")
            return match(attacker, self.agent, games=games, seed=settings.seed + _OTHER_DEALS).headline.mean

        with using_threads(settings):
            best = max(attackers, key=trial) if len(attackers) > 1 else next(iter(attackers))
            results: dict[str, Evaluation] = {}
            for name, (attacker, games) in attackers.items():
                on_status((1 + len(results)) / (1 + len(attackers)), f"{name} plays {games:,} games")
                results[name] = match(attacker, self.agent, games=games)
            if seems_constant_sum(game):
                own_return = equal_return(game)
            else:
                own_return = match(self.agent, self.agent, games=self.games).headline.mean
        attacks = [Attack(name, games=each.games, **_figures(each)) for name, each in results.items()]
        return Exploitation(
            best=best,
            attacks=attacks,
            evaluations=results,
            run=run,
            own_return=own_return,
            **_figures(results[best]),
        )

    def _searches(self) -> tuple[dict[str, Any], int]:
        """Those that apply, by name, and the steps of training that pay for a game of each."""
        game, network = self.game, self.network
        if network is None or network.memory_size:
            moves = evaluate(game, self.agent, self.agent, games=FEWEST_SEARCHED_GAMES).mean_moves or 0
            steps = max(int(STEPS_PER_SQUARED_MOVE * moves**2), STEPS_PER_SEARCHED_GAME)
            return {INFERRING: InferringPlayouts(game, 0, self.agent, SIMULATIONS)}, steps
        searches: dict[str, Any] = {}
        if agents_of(game).belief:
            searches[self._search_name()] = SearchAgent(game, 0, network, SIMULATIONS)
        searches[INFERRING] = InferringSearch(game, 0, network, SIMULATIONS, self._takes_likeliest())
        if conceals(network):
            searches[PATIENT] = PatientSearch(game, 0, network, SIMULATIONS, self._takes_likeliest())
        return searches, STEPS_PER_SEARCHED_GAME

    def _takes_likeliest(self) -> bool:
        if is_name(self.agent):
            return AgentSpec.parse(self.agent).kind == "argmax"
        return bool(getattr(self.agent, "likeliest", False))

    def _search_name(self) -> str:
        if is_name(self.agent):
            return str(replace(AgentSpec.parse(self.agent), kind="search", simulations=SIMULATIONS))
        return f"search:{SIMULATIONS}:{name_of(self.agent)}"


def _figures(result: Evaluation) -> dict[str, Any]:
    names = ("win_rate", "low", "high", "mean_return", "return_low", "return_high")
    return {name: getattr(result, name) for name in names}
