"""Measures the ladder of agents, and rewrites its table and chart in docs/strength.md."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pages import DOCS, markdown_table, rewrite, save_chart
from results import FIRST, SEED, Result, gather, with_interval

import frog_envs
from frog_train import evaluate

FROG, RACE = frog_envs.GAMES
SEARCH, SECOND = "ismcts:1000", "pretrained@2"
ROTATING, FAIR = {"tiles": "rotating"}, {"head_start": 1}


@dataclass(frozen=True)
class Match:
    game: str
    agent: str
    opponent: str
    games: int
    rules: dict[str, Any] = field(default_factory=dict)

    @property
    def variant(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.rules.items())

    @property
    def key(self) -> str:
        return f"{self.game} {self.agent} {self.opponent} {self.games} {self.variant}".strip()

    def measure(self) -> Result:
        game = frog_envs.load(self.game, **self.rules)
        return asdict(evaluate(game, self.agent, self.opponent, games=self.games, seed=SEED))


MATCHES = [
    Match(FROG, "random", "greedy", 12_000),
    Match(FROG, "greedy", "greedy", 12_000),
    Match(FROG, "expert", "greedy", 12_000),
    Match(FROG, "ismcts:100", "greedy", 2400),
    Match(FROG, SEARCH, "greedy", 1600),
    Match(FROG, FIRST, "greedy", 4800),
    Match(FROG, SECOND, "greedy", 4800),
    Match(FROG, "pretrained", "greedy", 4800),
    Match(FROG, "expert", SEARCH, 2400),
    Match(FROG, FIRST, SEARCH, 2400),
    Match(FROG, SECOND, SEARCH, 4800),
    Match(FROG, "pretrained", SEARCH, 1600),
    Match(FROG, SECOND, "ismcts:100000", 400),
    Match(FROG, f"search:200:{SECOND}", SECOND, 1200),
    *(Match(FROG, SECOND, opponent, 4800) for opponent in (FIRST, "expert")),
    *(Match(FROG, "pretrained", opponent, 4800) for opponent in (FIRST, "expert", SECOND, "pretrained")),
    *(Match(FROG, SECOND, opponent, 4800, ROTATING) for opponent in (FIRST, "expert")),
    *(Match(FROG, "pretrained", opponent, 4800, ROTATING) for opponent in (FIRST, "expert", SECOND)),
    *(Match(FROG, "pretrained", opponent, 4800, FAIR) for opponent in ("expert", "pretrained")),
    *(Match(FROG, script, script, 4800, FAIR) for script in ("greedy", "expert")),
    *(
        Match(FROG, "pretrained", opponent, 4800, rules={"players": players})
        for players in (3, 4)
        for opponent in (FIRST, "expert")
    ),
    Match(RACE, "random", "greedy", 48_000),
    Match(RACE, "greedy", "greedy", 48_000),
    Match(RACE, "expert", "greedy", 48_000),
    Match(RACE, SEARCH, "greedy", 28_800),
    Match(RACE, "pretrained", "greedy", 48_000),
    Match(RACE, "pretrained", "expert", 400_000),
    Match(RACE, "pretrained", "pretrained", 36_000),
    *(
        Match(RACE, "pretrained", script, 36_000, rules={"players": players})
        for players in (3, 4)
        for script in ("greedy", "expert")
    ),
]


def main() -> None:
    results = gather(__doc__, {match.key: match.measure for match in MATCHES})
    if results is not None:
        draw_chart(DOCS / "images" / "ladder.svg", results)
        rewrite(
            DOCS / "strength.md", "ladder", "\n\n".join(section(game, results) for game in frog_envs.GAMES)
        )


def section(game: str, results: dict[str, Result]) -> str:
    rows = [
        (
            f"`{match.agent}`",
            f"`{match.opponent}`",
            match.variant,
            f"{match.games:,}",
            with_interval(result),
            ", ".join(f"{rate:.3f}" for rate in result["by_seat"]),
        )
        for match in MATCHES
        if match.game == game
        for result in [results[match.key]]
    ]
    headings = ("agent", "against", "rules", "games", "win rate", "by seat")
    return f"### {frog_envs.load(game).title}\n\n{markdown_table(headings, rows)}"


def draw_chart(file: Path, results: dict[str, Any]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3), layout="constrained")
    for game, axes in zip(frog_envs.GAMES, figure.subplots(1, 2), strict=True):
        matches = [
            match for match in MATCHES if (match.game, match.opponent, match.rules) == (game, "greedy", {})
        ]
        rungs = sorted(
            ((match.agent, results[match.key]) for match in matches), key=lambda rung: rung[1]["win_rate"]
        )
        rates = [result["win_rate"] for _, result in rungs]
        errors = [[abs(result[end] - result["win_rate"]) for _, result in rungs] for end in ("low", "high")]
        bars = axes.barh([agent for agent, _ in rungs], rates, xerr=errors, color="#3a8f5c", height=0.65)
        axes.bar_label(bars, fmt="%.3f", padding=4)
        axes.axvline(0.5, color="grey", linewidth=0.8, linestyle=":")
        axes.set(title=frog_envs.load(game).title, xlabel="win rate against greedy", xlim=(0, 1.12))
        axes.spines[["top", "right"]].set_visible(False)
    save_chart(figure, file, Creator=None)


if __name__ == "__main__":
    main()
