"""How tables and pages give what an agent played for: wins, margins or payoffs."""


def figure_name(reward: str) -> str:
    return {"win": "win rate", "margin": "mean margin", "payoff": "mean return"}[reward]


def figure(value: float, reward: str) -> str:
    """A win rate, or a return with its sign. Small payoffs keep their digits."""
    if reward == "win":
        return f"{value:.3f}"
    return f"{value:+.2g}" if 1e-9 < abs(value) < 0.001 else f"{round(value, 3) + 0.0:+,.3f}"


def with_interval(mean: float | None, low: float | None, high: float | None, reward: str) -> list[str]:
    """Two cells of a table: a figure and its interval, with a dash for what is missing."""
    interval = "-" if low is None or high is None else f"{figure(low, reward)} to {figure(high, reward)}"
    return ["-" if mean is None else figure(mean, reward), interval]


def rating_cells(rating: float, low: float, high: float, reward: str) -> list[str]:
    if reward == "win":
        return [str(round(rating)), f"{round(low)} to {round(high)}"]
    return with_interval(rating, low, high, reward)
