"""The network of `network.py` in compiled code."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from frog_agents.games.flip_over_frog import belief
from frog_agents.games.flip_over_frog.constants import (
    CLUES,
    Assignments,
    assignments_of,
    guess_layout,
)
from frog_agents.games.flip_over_frog.discretion import discreet_probabilities, rounds_by_tiles
from frog_agents.games.flip_over_frog.features.afterstates import Room, describe
from frog_agents.games.flip_over_frog.features.endgame import can_solve
from frog_agents.games.flip_over_frog.features.layout import by_lane, count_units, new_board, new_room
from frog_agents.games.flip_over_frog.outlook import tiles_left
from frog_agents.inference.compiled import (
    DONE,
    IMPOSSIBLE,
    LEAST_TEMPERATURE,
    NOT_FINITE,
    CompiledNetwork,
    Opinion,
    Weights,
    softmax,
)
from frog_agents.inference.dense import (
    LINEAR,
    RELU,
    Layer,
    Layers,
    aligned_zeros,
    apply,
    apply_to_lanes,
    dot,
    layer_at,
    layer_widths,
    padded,
    stack,
)
from frog_agents.inference.lanes import LANES
from frog_envs import Game
from frog_envs.engine import bits
from frog_envs.engine.compiler import compiled, compiled_apart
from frog_envs.engine.generator import new_generators
from frog_envs.engine.structs import Array, clear, new_structs
from frog_envs.games.flip_over_frog.observation import recoloured, wrapped
from frog_envs.games.flip_over_frog.position import MAX_COLOURS, Position, Setup

# The layers' planes. The two that give one number are stored as a row.
CLUES_IN, GUESS_OUT, TABLE_IN, OWN_IN, RIVAL_IN, BACKING_IN, CHANCE_OUT, FIRST_HIDDEN = range(8)
# The planes of scratch space, by move and unit. BIASES is by rival colour, and each of those has a PAIRS.
ZEROS, BIASES, LEFT, RIGHT, PAIRS = range(5)


class Model(NamedTuple):
    setups: Array
    layers: Layers
    sharpness: float  # one over the temperature
    assignments: Assignments
    rounds: Array  # of discretion, by the tiles left


class Work(NamedTuple):
    """The layers' scratch space."""

    planes: Array
    live: Array
    table_counts: Array  # the room's counts, by count and lane
    colour_counts: Array


class Scratch(NamedTuple):
    positions: Array
    generators: Array
    room: Room
    work: Work
    actions: Array  # zeros, which are the moves' rows, the legal actions, and those for a supposed colour
    chances: Array  # by move: against one set of colours, in hindsight, and of being made
    ratings: Array  # by supposed colour and move


class CompiledFrogNetwork(CompiledNetwork):
    rates_moves = True
    rows_per_thread = 24

    def __init__(
        self,
        game: Game,
        weights: Weights,
        width: int,
        depth: int,
        lookahead: bool = False,
        discretion: int = 1,
    ) -> None:
        super().__init__(game)
        self.lookahead, assignments, widths = lookahead, assignments_of(game), layer_widths(width, depth)
        self.world_classes = len(assignments.colours)
        sharpness = 1 / max(float(weights.take("temperature")), LEAST_TEMPERATURE)

        def on_counts(name: str, units: Array, outputs: int = width) -> tuple[Array, Array]:
            matrix, bias = weights.layer(name, len(units), outputs)
            return matrix / units[:, 1:], bias - (units[:, 0] / units[:, 1]) @ matrix

        def as_row(name: str, inputs: int) -> tuple[Array, Array]:
            matrix, bias = weights.layer(name, inputs, 1)
            return matrix.T, bias.repeat(inputs)

        table_units, colour_units = count_units(game, lookahead)
        guess_units, guess_width = guess_layout(game, lookahead)
        layers = stack(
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
        rounds = rounds_by_tiles(game, discretion)
        self.kernel, self.model = evaluate, Model(game.engine.setups, layers, sharpness, assignments, rounds)

    def _new_scratch(self) -> Scratch:
        game, widest = self.game, self.model.layers.shapes.max()
        room = new_room(game, new_board(game, self.lookahead))
        planes = aligned_zeros(PAIRS + MAX_COLOURS - 1, LANES, padded(widest))
        return Scratch(
            new_structs(game.engine.Position),
            new_generators(np.zeros(1)),
            room,
            Work(planes, np.zeros(widest, np.int64), by_lane(room.table)[0], by_lane(room.colours)),
            np.zeros((3, game.num_actions + 1), np.int64),
            np.zeros((3, game.num_actions), np.float32),
            np.zeros((game.options.colours, game.num_actions + 1), np.float32),
        )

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
def write_counts(setup: Setup, shapes: Array, work: Work, lane: int) -> None:
    """After the clues in each row: its colour's counts, the mover's colour's, and the table's."""
    others, size, clues = setup.colours - 1, shapes[OWN_IN, 0], work.planes[LEFT]
    for row in range((setup.players - 1) * others):
        for index in range(size):
            clues[row, CLUES + index] = work.colour_counts[row % others + 1, index, lane]
            clues[row, CLUES + size + index] = work.colour_counts[0, index, lane]
        for index in range(shapes[TABLE_IN, 0]):
            clues[row, CLUES + 2 * size + index] = work.table_counts[index, lane]


@compiled_apart
def guess(model: Model, position: Position, work: Work, beliefs: Array) -> None:
    """Fills `beliefs`, and the bias that they give to each other colour's first layer."""
    setup, layers, colours = model.setups[0], model.layers, model.assignments.colours
    others, rivals, left, right = setup.colours - 1, setup.players - 1, work.planes[LEFT], work.planes[RIGHT]
    write_clues(setup, position, left)
    apply(layer_at(layers, CLUES_IN, RELU), left, work.planes[ZEROS], right, rivals * others, work.live)
    last, most, total = layer_at(layers, GUESS_OUT, LINEAR), -np.inf, 0.0
    for each in range(len(colours)):
        beliefs[each] = 0  # the last layer's bias is the same for every assignment
        for rival in range(rivals):
            beliefs[each] += dot(right[rival * others + colours[each, rival]], last.matrix[0], last.units)
        most = max(most, beliefs[each])
    for each in range(len(colours)):
        beliefs[each] = np.exp(beliefs[each] - most)
        total += beliefs[each]
    for other in range(others):
        for rival in range(rivals):
            left[other, rival] = 0
    for each in range(len(colours)):
        beliefs[each] /= total
        for rival in range(rivals):
            left[colours[each, rival], rival] += beliefs[each]
    for other in range(others):
        for unit in range(layers.shapes[RIVAL_IN, 1]):
            right[other, unit] = layers.planes[RIVAL_IN, -1, unit]
    apply(layer_at(layers, BACKING_IN, LINEAR), left, right, work.planes[BIASES], others, work.live)


@compiled
def weigh_pairs(layers: Layers, work: Work, others: int, moves: int) -> None:
    """The first layer, which weighs the mover's colour against each other colour."""
    planes, live, table, colours = work
    shared, rival = planes[LEFT], layer_at(layers, RIVAL_IN, RELU)
    apply_to_lanes(layer_at(layers, TABLE_IN, LINEAR), table, planes[ZEROS], shared, moves, live)
    apply_to_lanes(layer_at(layers, OWN_IN, LINEAR), colours[0], shared, shared, moves, live)
    for other in range(others):
        backed = Layer(rival.matrix, planes[BIASES, other], rival.inputs, rival.units, RELU)
        apply_to_lanes(backed, colours[other + 1], shared, planes[PAIRS + other], moves, live)


@compiled_apart
def find_chances(layers: Layers, work: Work, colours: Array, moves: int, chances: Array) -> None:
    """Each move's chance to win against rivals who back these colours."""
    planes, last = work.planes, layer_at(layers, CHANCE_OUT, LINEAR)
    hidden = planes[PAIRS + colours[0]]
    for colour in colours[1:]:
        for move in range(moves):
            for unit in range(layers.shapes[RIVAL_IN, 1]):
                planes[RIGHT, move, unit] = hidden[move, unit] + planes[PAIRS + colour, move, unit]
        hidden = planes[RIGHT]
    for at in range(FIRST_HIDDEN, len(layers.planes)):
        out = planes[LEFT + (at - FIRST_HIDDEN) % 2]
        apply(layer_at(layers, at, RELU), hidden, planes[ZEROS], out, moves, work.live)
        hidden = out
    for move in range(moves):
        logit = dot(hidden[move], last.matrix[0], last.units) + last.bias[0]
        chances[move] = 1 / (1 + np.exp(-logit))


@compiled_apart
def rate_moves(model: Model, scratch: Scratch, count: int, label: int, rated: Array, beliefs: Array) -> None:
    """Write each move's expected return to `rated`, and note its chance to win given the label, if any."""
    setup, layers, (_, sets, set_of), work = model.setups[0], model.layers, model.assignments, scratch.work
    zeros, legal = scratch.actions[0], scratch.actions[2]
    chances, in_hindsight = scratch.chances[0], scratch.chances[1]
    # The guess may read the table as it stands, in the lane after the last move: so begin at the end.
    reads_table = layers.shapes[CLUES_IN, 0] > CLUES
    legal[count], lanes = setup.actions, count + reads_table
    for first in range(max(lanes - 1, 0) // LANES * LANES, -1, -LANES):
        moves, actions = min(LANES, count - first), legal[first : min(first + LANES, lanes)]
        describe(model.setups, scratch.positions, zeros[: actions.size], actions, scratch.room)
        if first + LANES >= lanes:
            if reads_table:
                write_counts(setup, layers.shapes, work, moves)
            guess(model, scratch.positions[0], work, beliefs)
        weigh_pairs(layers, work, setup.colours - 1, moves)
        for move in range(moves):
            rated[first + move] = 0
        for each in range(len(sets)):
            share = 0.0
            for assignment in range(len(set_of)):
                share += beliefs[assignment] * (set_of[assignment] == each)
            find_chances(layers, work, sets[each], moves, chances)
            for move in range(moves):
                rated[first + move] += share * chances[move]
                if label >= 0 and set_of[label] == each:
                    in_hindsight[first + move] = chances[move]
    for move in range(count):
        rated[move] = as_return(setup, rated[move])


@compiled
def as_return(setup: Setup, chance: float) -> float:
    return (setup.players * chance - 1) / (setup.players - 1)


@compiled
def rate_as_colours(
    model: Model, scratch: Scratch, colours: int, count: int, label: int, beliefs: Array
) -> None:
    """Rate the moves as if the mover had each of so many colours, counted on from its own."""
    setup, position = model.setups[0], scratch.positions[0]
    own = int(position.colour[position.turn])
    for offset in range(colours - 1, -1, -1):  # its own last, so that those beliefs and chances stay
        position.colour[position.turn] = wrapped(own + offset, setup.colours)
        for move in range(count):
            scratch.actions[2, move] = recoloured(setup, scratch.actions[1, move], -offset)
        rate_moves(model, scratch, count, label, scratch.ratings[offset], beliefs)


@compiled_apart
def evaluate(model: Model, scratch: Scratch, seen: Array, masks: Array, labels: Array, found: Opinion) -> int:
    """It stops at an observation that no game could give."""
    setup, position, legal = model.setups[0], scratch.positions[0], scratch.actions[1]
    for row in range(len(seen)):
        inside, count, rated = 0, 0, found.ratings[row]
        for index in range(seen.shape[1]):
            inside += (seen[row, index] >= 0) & (seen[row, index] <= 1)
        clear(position)
        if inside < seen.shape[1] or not belief.recall(setup, seen[row], position, scratch.generators[0]):
            return IMPOSSIBLE
        for action in range(masks.shape[1]):
            legal[count], rated[action] = action, 0
            count += masks[row, action] != 0
        rounds = model.rounds[min(tiles_left(setup, position), model.rounds.size - 1)]
        label = labels[row] if labels.size else -1
        rate_as_colours(model, scratch, setup.colours if rounds > 1 else 1, count, label, found.beliefs[row])
        for move in range(count):
            rated[legal[move]] = scratch.ratings[0, move]
        softmax(rated, masks[row], model.sharpness, found.probabilities[row])
        if rounds > 1:
            shares = scratch.chances[2, :count]
            discreet_probabilities(scratch.ratings, model.sharpness, rounds, shares)
            for move in range(count):
                found.probabilities[row, legal[move]] = shares[move]
        if labels.size:
            for move in range(count):
                rated[legal[move]] = as_return(setup, scratch.chances[1, move])
        found.values[row] = dot(rated, found.probabilities[row], masks.shape[1])
        if not np.isfinite(found.values[row]):  # every rating and belief has gone into it
            return NOT_FINITE
    return DONE
