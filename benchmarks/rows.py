"""The rows of the speed table, and the measurements that each needs."""

from dataclasses import dataclass
from typing import NamedTuple

from workloads import BATCH_SIZE

GAMES = {"flip_over_frog": "Flip Over Frog", "mosquito_race": "Mosquito Race"}
SIZES = (BATCH_SIZE, 10 * BATCH_SIZE, 100 * BATCH_SIZE)


class Job(NamedTuple):
    """The arguments of workloads.py."""

    workload: str
    game: str
    seconds: float
    sizes: tuple[int, ...] = ()


@dataclass(frozen=True)
class Peer:
    title: str
    workload: str
    target: float  # for Flip Over Frog, as a multiple of the peer's figure
    game: str | None = "connect_four"  # None: the same game as ours


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    unit: str
    workload: str
    peer: Peer | None = None
    figure: str = "rate"
    seconds: float = 0.7
    sizes: tuple[int, ...] = ()
    ceiling: float | None = None

    def ours(self, game: str) -> Job:
        return Job(self.workload, game, self.seconds, self.sizes)

    def theirs(self, game: str) -> Job | None:
        return self.peer and Job(self.peer.workload, self.peer.game or game, self.seconds)

    def jobs(self) -> list[Job]:
        return [job for game in GAMES for job in (self.ours(game), self.theirs(game)) if job]


ROWS = [
    Row(
        "loop",
        "`agent_iter` loop over `env()`",
        "steps/s",
        "loop",
        Peer("PettingZoo `connect_four_v3`", "loop", 6),
    ),
    Row(
        "batch",
        "`Batch.step`, 1,024 games",
        "steps/s",
        "batch",
        Peer("Pgx `connect_four`", "pgx_batch", 2),
        sizes=SIZES[:1],
    ),
    Row(
        "train",
        "`frog train`, learner included",
        "steps/s",
        "train",
        Peer("stock MaskablePPO on one `connect_four_v3`", "stock_train", 30),
        seconds=8.0,
    ),
    Row(
        "eval",
        "`frog eval`, greedy v random",
        "games/s",
        "evaluation",
        Peer("the same agents in our `agent_iter` loop", "looped_evaluation", 10, game=None),
        seconds=0.5,
    ),
    Row(
        "search",
        "`ismcts:1000`, one core",
        "simulations/s",
        "search",
        Peer("OpenSpiel's C++ MCTS on `connect_four`", "openspiel_search", 3),
    ),
    *(
        Row("scaling", f"`Batch` of {size:,} games: {what}", unit, "batch", figure=figure, sizes=(size,))
        for what, unit, figure in (("time", "ns a step", "nanoseconds"), ("memory", "bytes a game", "bytes"))
        for size in SIZES
    ),
    Row(
        "startup", "warm `import frog_envs` and first `reset`", "s", "startup", figure="seconds", ceiling=1.5
    ),
]
