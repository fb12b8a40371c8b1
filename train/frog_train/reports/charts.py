"""A report's charts: SVG images in data addresses, each laid out for a desk and for a phone."""

import base64
import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.colors import TwoSlopeNorm
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from frog_envs.engine.structs import Array
from frog_envs.printing import printable

# Okabe and Ito's colours, which stay apart for colour-blind readers; the dashes tell them apart in print.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#8c8c8c")
DASHES = ("-", "-", "-", "-", "--", "--", "--", "--")
MOST_POINTS = 200
_STYLE = {
    "text.parse_math": False,  # a user's $ is a dollar sign
    "svg.fonttype": "none",  # the browser draws the text, in whatever script
    "svg.hashsalt": "frog",  # the same page for the same data
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e6e6",
}

Metrics = Sequence[dict[str, Any]]
Curves = Sequence[tuple[str, Sequence[Metrics]]]  # each one's name, and the metrics of its seeds


@dataclass(frozen=True)
class Screen:
    inches: float
    letters: int  # that fit on a line
    beside: int  # letters of a name beside a chart
    most_numbered: int  # a larger matrix has colours only
    columns: int  # of small charts


DESK = Screen(inches=8, letters=110, beside=48, most_numbered=16, columns=3)
PHONE = Screen(inches=3.7, letters=44, beside=16, most_numbered=6, columns=2)


class Chart(NamedTuple):
    desk: str
    phone: str


def chart(draw: Callable[..., Figure], *data: Any) -> Chart:
    """One of the drawings below, for both screens."""
    return Chart(*(_image(draw(screen, *data)) for screen in (DESK, PHONE)))


@contextmanager
def report_style() -> Iterator[None]:
    """Draw every chart within this. It also sets a user's own matplotlibrc aside."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def intervals(
    screen: Screen, rows: Sequence[tuple[str, float, float | None, float | None]], measure: str
) -> Figure:
    """Each row's name, value and interval, from the top down. On a phone, a name stands above its row."""
    stacked = screen is PHONE
    figure = Figure((screen.inches, 0.8 + (0.42 if stacked else 0.3) * len(rows)), layout="constrained")
    axes = figure.subplots()
    for place, (name, value, low, high) in enumerate(rows):
        if low is not None and high is not None:
            axes.plot([low, high], [place, place], color=COLOURS[0], linewidth=2, alpha=0.6)
        axes.plot(value, place, "o", color=COLOURS[0], markersize=5)
        if stacked:
            text = printable(name, screen.letters)
            axes.text(0, place - 0.2, text, transform=axes.get_yaxis_transform(), in_layout=False)
    names = [printable(row[0], screen.beside) for row in rows]
    axes.set_yticks(range(len(rows)), [""] * len(rows) if stacked else names)
    axes.set(xlabel=printable(measure, screen.letters), ylim=(len(rows) - 0.5, -0.7 if stacked else -0.5))
    axes.grid(axis="both" if stacked else "x")
    if stacked:
        axes.spines["left"].set_visible(False)
        axes.tick_params("y", length=0)
    return figure


def win_matrix(
    screen: Screen, names: Sequence[str], rates: Sequence[Sequence[float | None]], even: float | None
) -> Figure:
    """Win rates, coloured by their side of `even`. Without it they are returns, coloured by their sign."""
    count, values = len(names), np.array(rates, float)
    most = float(np.abs(values).max()) or 1.0
    norm = TwoSlopeNorm(0, -most, most) if even is None else TwoSlopeNorm(even, 0, 1)
    numbered = count <= screen.most_numbered
    figure = Figure((screen.inches, 1 + count * (0.4 if numbered else 0.17)), layout="constrained")
    axes, places = figure.subplots(), np.arange(count)
    cells = axes.pcolormesh(places, places, values, cmap="RdBu", norm=norm, edgecolors="white")
    for (row, column), rate in np.ndenumerate(values):
        if numbered and not np.isnan(rate):
            ink = "white" if abs(norm(rate) - 0.5) > 0.3 else "black"
            axes.text(column, row, f"{rate:.2f}", ha="center", va="center", color=ink)
    axes.set_yticks(
        places, [f"{rank}. {printable(name, screen.beside)}" for rank, name in enumerate(names, 1)]
    )
    marked = places[:: -(-count // screen.most_numbered)]
    axes.set_xticks(marked, [str(place + 1) for place in marked])
    axes.set(xlabel="opponent", ylim=(count - 0.5, -0.5))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if not numbered:
        measure = "mean return" if even is None else "win rate"
        figure.colorbar(cells, label=measure).solids.set_rasterized(False)  # type: ignore[union-attr]
    return figure


def learning_curves(screen: Screen, curves: Curves, metric: str, measure: str) -> Figure:
    figure = Figure((screen.inches, 2.2 + screen.inches / 6 + 0.19 * len(curves)), layout="constrained")
    axes = figure.subplots()
    lines = _draw_bands(axes, curves, metric)
    axes.set(xlabel="steps", ylabel=printable(measure, screen.letters // 3 + 18))
    _add_legend(figure, screen, lines, curves)
    return figure


def rating_curves(
    screen: Screen,
    runs: Sequence[tuple[str, Sequence[tuple[int, float, float, float]]]],
    levels: Sequence[tuple[str, float]],
) -> Figure:
    """Each run's steps, ratings and intervals, among the `levels` of agents that do not learn."""
    figure = Figure((screen.inches, 2.2 + screen.inches / 6 + 0.19 * len(runs)), layout="constrained")
    axes, lines = figure.subplots(), []
    for (_, points), colour, dash in zip(runs, COLOURS, DASHES, strict=False):
        steps, ratings, low, high = zip(*points, strict=True)
        axes.fill_between(steps, low, high, color=colour, alpha=0.18, linewidth=0)
        lines += axes.plot(steps, ratings, dash, color=colour, marker="o", markersize=3)
    for place, (name, rating) in enumerate(levels):
        axes.axhline(rating, color="#52625a", linewidth=0.8, linestyle=":")
        side, edge = [("left", 0.01), ("right", 0.99)][place % 2]  # so that close neighbours stay legible
        style: dict[str, Any] = {"ha": side, "va": "bottom", "color": "#52625a", "in_layout": False}
        axes.text(edge, rating, printable(name, screen.beside), transform=axes.get_yaxis_transform(), **style)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set(xlabel="steps", ylabel="rating", xlim=(0, None))
    axes.grid(axis="x")
    _add_legend(figure, screen, lines, runs)
    return figure


def convergence(screen: Screen, curve: Sequence[tuple[int, float]]) -> Figure:
    """Exploitability by iterations. The scale has no 0, which is drawn at the size of rounding errors."""
    figure = Figure((screen.inches, 2 + screen.inches / 6), layout="constrained")
    axes, (iterations, exploitability) = figure.subplots(), np.reshape(curve, (-1, 2)).T
    marker = "o" if len(curve) < 10 else ""
    axes.loglog(iterations, exploitability.clip(1e-16), color=COLOURS[0], marker=marker, markersize=3)
    for axis in (axes.xaxis, axes.yaxis):  # the usual labels are in mathtext, which is switched off
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter("")
    axes.set(xlabel="iterations", ylabel="exploitability")
    axes.grid()
    return figure


def other_curves(screen: Screen, curves: Curves, names: Sequence[str]) -> Figure:
    rows = -(-len(names) // screen.columns)
    figure = Figure((screen.inches, 1.7 * rows + 0.2 + 0.19 * len(curves)), layout="constrained")
    for place, name in enumerate(names, 1):
        axes = figure.add_subplot(rows, screen.columns, place)
        lines = _draw_bands(axes, curves, name)
        axes.set_title(printable(name.replace("_", " "), screen.letters // screen.columns), fontsize=9)
    _add_legend(figure, screen, lines, curves)
    return figure


def _add_legend(figure: Figure, screen: Screen, lines: list[Any], curves: Sequence[tuple[str, Any]]) -> None:
    legend = figure.legend(lines, ["-"] * len(lines), loc="outside lower left", frameon=False)
    # Set afterwards, as a legend may drop a name that starts with _.
    for text, (name, _) in zip(legend.get_texts(), curves, strict=True):
        text.set_text(printable(name, screen.letters))


def band(runs: Sequence[Metrics], name: str) -> tuple[Array, Array, Array, Array]:
    """Steps, and there the mean, lowest and highest value among the runs that cover that step."""
    series = [np.array([(line["steps"], line[name]) for line in run if name in line], float) for run in runs]
    series = [points for each in series if len(each) and len(points := each[np.isfinite(each).all(axis=1)])]
    if not series:
        return np.empty(0), np.empty(0), np.empty(0), np.empty(0)
    steps = np.unique(np.concatenate([each[:, 0] for each in series]))
    steps = steps[np.unique(np.linspace(0, len(steps) - 1, MOST_POINTS).round().astype(int))]
    values = np.array([np.interp(steps, each[:, 0], each[:, 1], np.nan, np.nan) for each in series])
    return steps, np.nanmean(values, axis=0), np.nanmin(values, axis=0), np.nanmax(values, axis=0)


def _draw_bands(axes: Any, curves: Curves, name: str) -> list[Any]:
    lines = []
    for (_, runs), colour, dash in zip(curves, COLOURS, DASHES, strict=False):
        steps, mean, low, high = band(runs, name)
        if len(runs) > 1:
            axes.fill_between(steps, low, high, color=colour, alpha=0.18, linewidth=0)
        lines += axes.plot(
            steps, mean, dash, color=colour, marker="o" if len(steps) < 10 else "", markersize=3
        )
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_xlim(left=0)
    axes.grid()
    return lines


def _image(figure: Figure) -> str:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
