"""The rows of the speed tables, and the measurements that each needs."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from results import FIRST
from workloads import BATCH_SIZE

GAMES = {"flip_over_frog": "Flip Over Frog", "mosquito_race": "Mosquito Race"}
DICE = "liars_dice"
RELEASE = "8dae804"  # the commit of the last release
ROUNDS, SLOW_ROUNDS = 5, 3  # the latter for rows that take many seconds
STARTS = {
    "env": "`env()`, `reset` and `step`",
    "eval": "`frog eval`, 20 games of `pretrained`",
    "train": "`frog train --steps 10000`",
    "compile": "`frog compile`",
}


class Job(NamedTuple):
    """A function of workloads.py, and its arguments."""

    workload: str
    game: str
    argument: str | int | None = None


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    unit: str
    ours: Job
    peer_title: str = ""
    peer: Job | None = None
    figure: str = "rate"
    rounds: int = ROUNDS
    release_rounds: int = ROUNDS  # at most; none for work that the release cannot do

    @property
    def part(self) -> str:
        return "cold" if self.name == "cold" else "warm"

    @property
    def game_title(self) -> str:
        return GAMES.get(self.ours.game, "Liar's Dice")


def _rows_of(game: str) -> list[Row]:
    cart_pole = ("Gymnasium's CartPole", Job("single_view", "CartPole-v1"))
    has_changed = game == "flip_over_frog"  # it has two networks, and several editions of `pretrained`
    return [
        Row("loop", "`agent_iter` loop over `env()`", "steps/s", Job("loop", game),
            "PettingZoo's Connect Four", Job("loop", "connect_four")),
        Row("batch", "`Batch.step`, 1,024 games", "steps/s", Job("batch", game, BATCH_SIZE),
            "Pgx's Connect Four", Job("pgx_batch", "connect_four")),
        Row("scaling", "`Batch.step`, 102,400 games", "steps/s", Job("batch", game, 100 * BATCH_SIZE)),
        Row("scaling", "its memory", "bytes a game", Job("batch", game, 100 * BATCH_SIZE), figure="bytes"),
        Row("gym", "Gymnasium view v `greedy`", "steps/s", Job("single_view", game, "greedy"), *cart_pole),
        *(Row("gym", f"Gymnasium view v `{agent}`", "steps/s", Job("single_view", game, agent), *cart_pole)
          for agent in [FIRST, *["pretrained@2"] * has_changed]),
        Row("gym", f"vector view of 1,024 v `{FIRST}`", "steps/s", Job("vector_view", game, FIRST)),
        Row("act", f"one `act` of `{FIRST}`", "calls/s", Job("act", game, FIRST)),
        Row("eval", "`frog eval`, `greedy` v `random`", "games/s", Job("evaluation", game)),
        Row("search", "`ismcts:1000`, one core", "simulations/s", Job("search", game),
            "OpenSpiel's C++ MCTS on Connect Four", Job("openspiel_search", "connect_four")),
        Row("train", "`frog train`, default settings", "steps/s", Job("train", game), rounds=SLOW_ROUNDS),
        *[Row("train", "`frog train`, without lookahead", "steps/s", Job("train", game, "first"),
              rounds=SLOW_ROUNDS)] * has_changed,
        *(Row("startup", f"{STARTS[command]}, from start to exit", "seconds", Job("warm", game, command),
              figure="seconds", rounds=SLOW_ROUNDS)
          for command in ["env", *["train"] * has_changed]),
    ]  # fmt: skip


def _cold_rows(command: str, rounds: int, release_rounds: int) -> list[Row]:
    job = Job("cold", "flip_over_frog", command)
    time = Row("cold", STARTS[command], "seconds", job, figure="seconds")
    rows = [time, replace(time, title="its memory", unit="MiB", figure="mebibytes")]
    return [replace(row, rounds=rounds, release_rounds=release_rounds) for row in rows]


ROWS = [
    *(row for game in GAMES for row in _rows_of(game)),
    *_cold_rows("env", ROUNDS, ROUNDS),
    *_cold_rows("eval", SLOW_ROUNDS, 2),
    *_cold_rows("train", SLOW_ROUNDS, 2),
    *_cold_rows("compile", 1, 0),
    Row("dice", "`Batch`, one core, with observations", "steps/s", Job("random_games", DICE),
        "OpenSpiel's C++ game stepped from Python, with observations", Job("openspiel_loop", DICE)),
    Row("dice", "the same", "steps/s", Job("random_games", DICE),
        "OpenSpiel's whole games in C++, without observations", Job("openspiel_games", DICE)),
    Row("dice", "`ismcts:1000`, one core", "simulations/s", Job("search", DICE),
        "OpenSpiel's C++ MCTS, which sees both dice", Job("openspiel_search", DICE)),
]  # fmt: skip
