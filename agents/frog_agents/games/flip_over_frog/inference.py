"""The network of `network.py` in compiled code."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from frog_agents.belief.recalling import impossible
from frog_agents.games.flip_over_frog import belief
from frog_agents.games.flip_over_frog.constants import (
    CLUES,
    by_lane,
    count_units,
    deals_and_sets,
    guess_layout,
    layer_widths,
    new_board,
    new_lanes,
)
from frog_agents.games.flip_over_frog.features.afterstates import describe
from frog_agents.games.flip_over_frog.features.endgame import can_solve
from frog_agents.inference.compiled import (
    LEAST_TEMPERATURE,
    CompiledNetwork,
    NotFiniteError,
    Opinion,
    Weights,
    softmax,
)
from frog_agents.inference.dense import LINEAR, RELU, aligned_zeros, dot, layer, layer_on_lanes, padded, stack
from frog_agents.inference.lanes import LANES
from frog_envs import Game
from frog_envs.engine import bits
from frog_envs.engine.compiler import compiled, compiled_apart
from frog_envs.engine.generator import new_generators
from frog_envs.engine.structs import Array, clear, new_structs
from frog_envs.games.flip_over_frog.observation import wrapped
from frog_envs.games.flip_over_frog.position import MAX_COLOURS, Position, Setup

# The layers' planes. The two that give one number are stored as a row.
CLUES_IN, GUESS_OUT, TABLE_IN, OWN_IN, RIVAL_IN, BACKING_IN, CHANCE_OUT, FIRST_HIDDEN = range(8)
# The planes of scratch space, by move and unit. BIASES is by rival colour, and each of those has a PAIRS.
ZEROS, BIASES, LEFT, RIGHT, PAIRS = range(5)
DONE, IMPOSSIBLE, NOT_FINITE = range(3)  # how `evaluate` ends


class CompiledFrogNetwork(CompiledNetwork):
    rates_moves = True
    rows_per_thread = 24

    def __init__(self, game: Game, weights: Weights, width: int, depth: int, lookahead: bool = False) -> None:
        super().__init__(game)
        self.lists, self.lookahead = deals_and_sets(game), lookahead
        self.world_classes, widths = len(self.lists[0]), layer_widths(width, depth)
        self.sharpness = 1 / max(float(weights.take("temperature")), LEAST_TEMPERATURE)

        def on_counts(name: str, units: Array, outputs: int = width) -> tuple[Array, Array]:
            matrix, bias = weights.layer(name, len(units), outputs)
            return matrix / units[:, 1:], bias - (units[:, 0] / units[:, 1]) @ matrix

        def as_row(name: str, inputs: int) -> tuple[Array, Array]:
            matrix, bias = weights.layer(name, inputs, 1)
            return matrix.T, bias.repeat(inputs)

        table_units, colour_units = count_units(game, lookahead)
        guess_units, guess_width = guess_layout(game, lookahead)
        self.planes, self.shapes = stack(
            [
                on_counts("clues_in", guess_units, guess_width),
                as_row("guess_out", guess_width),
                on_counts("table_in", table_units),
                on_counts("own_in", colour_units),
                on_counts("rival_in", colour_units),
                weights.layer("backing_in", game.players - 1, width),
                as_row("chance_out", widths[-1]),
                *(weights.layer(f"layers.{at}", *sizes) for at, sizes in enumerate(pairwise(widths))),
            ]
        )

    def _new_scratch(self) -> Any:
        afterstates, tables, colours = new_lanes(self.game, 1)
        return (
            new_structs(self.game.engine.Position, 2),
            new_generators(np.zeros(1)),
            new_board(self.game, self.lookahead),
            afterstates,
            tables,
            colours,
            by_lane(tables)[0],
            by_lane(colours)[0],
            np.zeros((2, self.game.num_actions + 1), np.int64),
            np.zeros((2, self.game.num_actions), np.float32),
            aligned_zeros(PAIRS + MAX_COLOURS - 1, LANES, padded(self.shapes.max())),
            np.zeros(self.shapes.max(), np.int64),
        )

    def _run(self, scratch: Any, observations: Array, masks: Array, labels: Array, found: Opinion) -> None:
        setups = self.game.engine.setups
        ending = evaluate(
            setups,
            self.planes,
            self.shapes,
            self.sharpness,
            *self.lists,
            *scratch,
            observations,
            masks,
            *found[:4],
            labels,
        )
        if ending != DONE:
            raise impossible(self.game) if ending == IMPOSSIBLE else NotFiniteError.of()

    @staticmethod
    def refit(
        game: Game, trained: Game, options: Mapping[str, Any], weights: Mapping[str, Array]
    ) -> Mapping[str, Array]:
        """A colour's last count, the solved deal's, exists only under rules that can be solved.

        It is 0 until a deal is solved, so its weights can be dropped, or added as zeros.
        """
        if not options.get("lookahead") or can_solve(game) == can_solve(trained):
            return weights
        size, refitted = len(count_units(trained, True)[1]), dict(weights)
        # By layer, the columns at which a colour's counts end.
        for name, ends in {
            "own_in": [size],
            "rival_in": [size],
            "clues_in": [CLUES + size, CLUES + 2 * size],
        }.items():
            matrix = weights.get(f"{name}.weight", np.empty(0))
            if matrix.ndim == 2 and matrix.shape[1] >= ends[-1]:  # or else loading says what is wrong
                refitted[f"{name}.weight"] = (
                    np.insert(matrix, ends, 0, 1)
                    if can_solve(game)
                    else np.delete(matrix, np.array(ends) - 1, 1)
                )
        return refitted


@compiled
def write_clues(setup: Setup, position: Position, clues: Array) -> None:
    """A row for each rival and other colour."""
    own, others = int(position.colour[position.turn]), setup.colours - 1
    for rival in range(setup.players - 1):
        seat = wrapped(position.turn + rival + 1, setup.players)
        for deed, counts in enumerate((position.placed, position.raised, position.lowered)):
            total = 0
            for colour in range(setup.colours):
                total += counts[seat, colour]
            for other in range(others):
                row, colour = clues[rival * others + other], wrapped(own + other + 1, setup.colours)
                count = counts[seat, colour]
                row[deed], row[3 + deed] = count / 4, (count - total / setup.colours) / 2
                row[6 + deed] = (count - (total - counts[seat, own]) / others) / 2
                row[9], row[10] = bits.count(position.up[colour]) / 3, bits.count(position.down[colour]) / 3


@compiled
def write_counts(setup: Setup, shapes: Array, table: Array, colours: Array, lane: int, clues: Array) -> None:
    """After the clues in each row: its colour's counts, the mover's colour's, and the table's."""
    others, size = setup.colours - 1, shapes[OWN_IN, 0]
    for row in range((setup.players - 1) * others):
        for index in range(size):
            clues[row, CLUES + index] = colours[row % others + 1, index, lane]
            clues[row, CLUES + size + index] = colours[0, index, lane]
        for index in range(shapes[TABLE_IN, 0]):
            clues[row, CLUES + 2 * size + index] = table[index, lane]


@compiled_apart
def guess(
    setup: Setup,
    position: Position,
    planes: Array,
    shapes: Array,
    deals: Array,
    work: Array,
    live: Array,
    guesses: Array,
) -> None:
    """Fills `guesses`, and the bias that they give to each other colour's first layer."""
    others, rivals, left, right = setup.colours - 1, setup.players - 1, work[LEFT], work[RIGHT]
    write_clues(setup, position, left)
    layer(
        planes[CLUES_IN],
        shapes[CLUES_IN],
        planes[CLUES_IN, -1],
        left,
        work[ZEROS],
        right,
        rivals * others,
        RELU,
        live,
    )
    most, total = -np.inf, 0.0
    for deal in range(len(deals)):
        guesses[deal] = 0  # the last layer's bias is the same for every deal
        for rival in range(rivals):
            guesses[deal] += dot(
                right[rival * others + deals[deal, rival]], planes[GUESS_OUT, 0], shapes[GUESS_OUT, 1]
            )
        most = max(most, guesses[deal])
    for deal in range(len(deals)):
        guesses[deal] = np.exp(guesses[deal] - most)
        total += guesses[deal]
    for other in range(others):
        for rival in range(rivals):
            left[other, rival] = 0
    for deal in range(len(deals)):
        guesses[deal] /= total
        for rival in range(rivals):
            left[deals[deal, rival], rival] += guesses[deal]
    for other in range(others):
        for unit in range(shapes[RIVAL_IN, 1]):
            right[other, unit] = planes[RIVAL_IN, -1, unit]
    backing = planes[BACKING_IN]
    layer(backing, shapes[BACKING_IN], backing[-1], left, right, work[BIASES], others, LINEAR, live)


@compiled_apart
def find_chances(
    planes: Array, shapes: Array, colours: Array, work: Array, live: Array, moves: int, chances: Array
) -> None:
    """Each move's chance to win against rivals who back these colours."""
    hidden = work[PAIRS + colours[0]]
    for colour in colours[1:]:
        for move in range(moves):
            for unit in range(shapes[RIVAL_IN, 1]):
                work[RIGHT, move, unit] = hidden[move, unit] + work[PAIRS + colour, move, unit]
        hidden = work[RIGHT]
    for at in range(FIRST_HIDDEN, len(planes)):
        out = work[LEFT + (at - FIRST_HIDDEN) % 2]
        layer(planes[at], shapes[at], planes[at, -1], hidden, work[ZEROS], out, moves, RELU, live)
        hidden = out
    for move in range(moves):
        logit = dot(hidden[move], planes[CHANCE_OUT, 0], shapes[CHANCE_OUT, 1]) + planes[CHANCE_OUT, -1, 0]
        chances[move] = 1 / (1 + np.exp(-logit))


@compiled_apart
def evaluate(
    setups: Array,
    planes: Array,
    shapes: Array,
    sharpness: float,
    deals: Array,
    sets: Array,
    set_of: Array,
    positions: Array,
    generators: Array,
    boards: Array,
    afterstates: Array,
    tables: Array,
    colours: Array,
    table_counts: Array,
    colour_counts: Array,
    numbers: Array,
    amounts: Array,
    work: Array,
    live: Array,
    seen: Array,
    masks: Array,
    probabilities: Array,
    values: Array,
    ratings: Array,
    guesses: Array,
    secrets: Array,
) -> int:
    """It stops at an observation that no game could give. Loose arrays pass faster than tuples."""
    setup, position, zeros, legal = setups[0], positions[0], numbers[0], numbers[1]
    chances, in_hindsight, reads_table = amounts[0], amounts[1], shapes[CLUES_IN, 0] > CLUES
    for row in range(len(seen)):
        inside, count, rated, shared = 0, 0, ratings[row], work[LEFT]
        for index in range(seen.shape[1]):
            inside += (seen[row, index] >= 0) & (seen[row, index] <= 1)
        clear(position)
        if inside < seen.shape[1] or not belief.recall(setup, seen[row], position, generators[0]):
            return IMPOSSIBLE
        for action in range(masks.shape[1]):
            legal[count], rated[action] = action, 0
            count += masks[row, action] != 0
        # The guess may read the table as it stands, in the lane after the last move: so begin at the end.
        legal[count], lanes = setup.actions, count + reads_table
        for first in range(max(lanes - 1, 0) // LANES * LANES, -1, -LANES):
            moves, actions = min(LANES, count - first), legal[first : min(first + LANES, lanes)]
            describe(
                setups,
                positions,
                zeros[: actions.size],
                actions,
                boards,
                positions[1:],
                afterstates,
                tables,
                colours,
            )
            if first + LANES >= lanes:
                if reads_table:
                    write_counts(setup, shapes, table_counts, colour_counts, moves, work[LEFT])
                guess(setup, position, planes, shapes, deals, work, live, guesses[row])
            table, own = planes[TABLE_IN], planes[OWN_IN]
            layer_on_lanes(
                table, shapes[TABLE_IN], table[-1], table_counts, work[ZEROS], shared, moves, LINEAR, live
            )
            layer_on_lanes(
                own, shapes[OWN_IN], own[-1], colour_counts[0], shared, shared, moves, LINEAR, live
            )
            for other in range(setup.colours - 1):
                counts, bias, pairs = colour_counts[other + 1], work[BIASES, other], work[PAIRS + other]
                layer_on_lanes(
                    planes[RIVAL_IN], shapes[RIVAL_IN], bias, counts, shared, pairs, moves, RELU, live
                )
            for each in range(len(sets)):
                share = 0.0
                for deal in range(len(deals)):
                    share += guesses[row, deal] * (set_of[deal] == each)
                find_chances(planes, shapes, sets[each], work, live, moves, chances)
                for move in range(moves):
                    rated[actions[move]] += share * chances[move]
                    if secrets.size and set_of[secrets[row]] == each:
                        in_hindsight[actions[move]] = chances[move]
        for action in legal[:count]:
            rated[action] = (setup.players * rated[action] - 1) / (setup.players - 1)
        softmax(rated, masks[row], sharpness, probabilities[row])
        if secrets.size:
            for action in legal[:count]:
                rated[action] = (setup.players * in_hindsight[action] - 1) / (setup.players - 1)
        values[row] = dot(rated, probabilities[row], masks.shape[1])
        if not np.isfinite(values[row]):  # every rating and guess has gone into it
            return NOT_FINITE
    return DONE
