"""Walks a game's rules once, and gives its tree."""

from collections.abc import Callable

import numpy as np

from frog_agents.solving import ledger as stops
from frog_agents.solving import sizing
from frog_agents.solving.ledger import NONE, RETURN, Example, InformationSet, Ledger, Node, Path, Tally, View
from frog_agents.solving.tree import Tree, arranged
from frog_agents.solving.witnessing import Witnessing
from frog_envs import FrogError, Game
from frog_envs.engine.structs import Array, new_structs

_BLOCK = 2**18  # endings, between which Python gets a turn
_FIRST_ROOM = 2**15
_MAX_ROOM = 2**31 - 1
# Each table's count, and the bytes that an entry comes to, with all that solving adds.
_TABLES = {
    "views": ("views", 32),
    "information_sets": ("information_sets", 72),
    "moves": ("sequences", 72),
    "examples": ("examples", 8),
}
_PROBLEMS = {
    stops.FORGETFUL: "its history does not tell it which moves it has made",
    stops.UNSURE_OF_MOVES: "its history does not tell it which moves are legal",
}


def walk(game: Game, worth: int = RETURN, on_progress: Callable[[int, float], None] | None = None) -> Tree:
    """`on_progress` gets the histories so far, and an estimate of them all."""
    size = sizing.estimate_size(game)
    sizing.require_room(game, size, sizing.bytes_for_endings(game, size.endings))
    tokens = [*dict.fromkeys([*game.engine.step_names, *game.engine.veiled_names])]
    path, witnessing = _opening(game)
    ledger = _empty_ledger(game, tokens, worth)
    tally, blocks = ledger.tally[0], list[tuple[Array, Array]]()
    kernels = game.engine.specialise("frog_agents.solving.walk_kernels")
    while (stop := kernels.walk(game.engine.setups, path, witnessing.cases, ledger)) != stops.DONE:
        if stop == stops.ASKING:
            witnessing.learn(tally.depth, tally.question)
        elif stop == stops.PAUSED:
            needed = sizing.bytes_for_endings(game, max(size.endings, len(blocks) * _BLOCK))
            needed += sum(tally[count] * each for count, each in _TABLES.values())
            sizing.require_room(game, size, needed)
            if max(tally.views, tally.sequences, tally.examples) > _MAX_ROOM // 3:
                raise sizing.too_large(game, size, "the seats tell apart in too many ways")
            ledger = _with_room(game, ledger, blocks)
            if on_progress:
                on_progress(int(tally.histories), size.histories)
        elif stop == stops.TOO_DEEP:
            raise sizing.too_long(game)
        else:
            raise _unsolvable(game, path.nodes[1 : tally.depth + 1]["step"], _PROBLEMS[stop])
    if not tally.information_sets:
        raise FrogError(f"no seat ever moves in {game.title} with these rules, so there is nothing to solve")
    blocks.append((ledger.ending_sequences[: tally.endings], ledger.ending_payoffs[: tally.endings]))
    written = {name: getattr(ledger, name)[: tally[count]] for name, (count, _) in _TABLES.items()}
    return arranged(game, int(tally.histories), tokens, blocks=blocks, **written)


def _opening(game: Game) -> tuple[Path, Witnessing]:
    depths, steps = sizing.MAX_DEPTH + 1, max(len(game.engine.step_names), game.num_actions)
    nodes, positions = new_structs(Node, depths), np.zeros(depths, game.engine.opening.dtype)
    positions[0] = game.engine.opening[0]
    nodes[0].left, nodes[0].probability = NONE, 1
    nodes[0].views[: game.players] = nodes[0].sequences[: game.players] = range(game.players)
    witnessing = Witnessing(game, positions)
    choices, weights = np.zeros((depths, steps), np.int32), np.zeros((depths, steps))
    return Path(nodes, positions, witnessing.words, choices, weights, np.zeros(steps, np.int8)), witnessing


def _empty_ledger(game: Game, tokens: list[str], worth: int) -> Ledger:
    token_of = {name: token for token, name in enumerate(tokens)}
    ledger = Ledger(
        new_structs(Tally),
        np.array([token_of[name] for name in game.engine.veiled_names]),
        new_structs(View, _FIRST_ROOM),
        new_structs(InformationSet, _FIRST_ROOM),
        np.zeros(_FIRST_ROOM + 2 * game.num_actions, np.int32),
        new_structs(Example, _FIRST_ROOM),
        *_empty_block(game),
    )
    tally = ledger.tally[0]
    tally.worth, tally.histories, tally.examples = worth, 1, 1
    tally.views = tally.sequences = game.players
    ledger.views[: game.players] = NONE
    return ledger


def _empty_block(game: Game) -> tuple[Array, Array]:
    return np.zeros((_BLOCK, game.players), np.int32), np.zeros((_BLOCK, game.players))


def _with_room(game: Game, ledger: Ledger, blocks: list[tuple[Array, Array]]) -> Ledger:
    """Double the tables that are over half full, and put a full block of endings by."""
    tally, larger = ledger.tally[0], {}
    for name, (count, _) in _TABLES.items():
        if 2 * tally[count] > len(table := getattr(ledger, name)):
            larger[name] = np.zeros(2 * len(table), table.dtype)  # which takes memory only as it is written
            written = table[: tally[count]].view(np.uint8)
            larger[name].view(np.uint8)[: written.size] = written
    if tally.endings == _BLOCK:
        blocks.append((ledger.ending_sequences, ledger.ending_payoffs))
        larger["ending_sequences"], larger["ending_payoffs"] = _empty_block(game)
        tally.endings = 0
    return ledger._replace(**larger)


def _unsolvable(game: Game, steps: Array, problem: str) -> FrogError:
    state = game.new_state()
    for step in steps.tolist():
        state.play_step(step)
    return FrogError(
        f"{game.title} cannot be solved: seat {state.player} is to move after "
        f"{state.history_for(state.player)}, but {problem}. Check witnesses, move_witnesses and reveals"
    )
