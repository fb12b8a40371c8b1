"""Walks a game's rules once, and gives its tree."""

from collections.abc import Callable

import numpy as np

from frog_agents.solving import ledger as stops
from frog_agents.solving import sizing
from frog_agents.solving.arranging import arranged
from frog_agents.solving.ledger import NONE, RETURN, Example, InformationSet, Ledger, Node, Path, Tally, View
from frog_agents.solving.tree import Tree
from frog_agents.solving.witnessing import Witnessing
from frog_envs import FrogError, Game
from frog_envs.engine.structs import Array, new_structs
from frog_envs.worlds.listing import state_after

OnStatus = Callable[[float, str], None]  # gets the share that is done, and a note

_BLOCK = 2**18  # endings, between which Python gets a turn
_FIRST_ROOM = 2**15
_MOST_ENTRIES = 2**31 // 3  # so that a table can double, and be indexed in 32 bits
# The bytes that an entry of each table comes to, with all that solving adds.
_TABLES = {"views": 32, "information_sets": 72, "moves": 72, "examples": 8}
_PROBLEMS = {
    stops.FORGETFUL: "its history does not tell it which moves it has made",
    stops.UNSURE_OF_MOVES: "its history does not tell it which moves are legal",
}


def walk(game: Game, worth: int = RETURN, on_progress: OnStatus | None = None) -> Tree:
    """A game that would not fit in memory is refused: from an estimate, and again as its tables grow."""
    size = sizing.estimate_size(game)
    sizing.require_room(game, size, sizing.bytes_for_endings(game, size.endings))
    walker = Walker(game, worth)
    while walker.advance():
        tally, endings = walker.tally, max(size.endings, len(walker.blocks) * _BLOCK)
        tables = sum(tally[name] * each for name, each in _TABLES.items())
        sizing.require_room(game, size, sizing.bytes_for_endings(game, endings) + tables)
        if max(tally[name] for name in _TABLES) > _MOST_ENTRIES:
            raise sizing.too_large(game, size, "the seats tell apart in too many ways")
        if on_progress:
            total = max(size.histories, tally.histories)
            on_progress(tally.histories / total, f"walked {tally.histories:,} of about {total:.2g} histories")
    if not walker.tally.information_sets:
        raise FrogError(f"no seat ever moves in {game.title} with these rules, so there is nothing to solve")
    return walker.tree()


class Walker:
    """Runs the compiled walk, and does for it what compiled code cannot: allocate, and ask the game.

    Attributes:
        blocks: The endings so far, as the ledger held them, but for those still in it.
    """

    def __init__(self, game: Game, worth: int = RETURN) -> None:
        self._game, self.blocks = game, list[tuple[Array, Array]]()
        self._tokens = [*dict.fromkeys([*game.engine.step_names, *game.engine.veiled_names])]
        self._path, self._witnessing = _opening(game)
        self._ledger = _empty_ledger(game, self._tokens, worth)
        self.tally = self._ledger.tally[0]

    def advance(self) -> bool:
        """Walk on until a table is full. Returns whether any of the tree is left."""
        engine, tally, witnessing = self._game.engine, self.tally, self._witnessing
        kernel = engine.specialise("frog_agents.solving.walk_kernels").walk
        self._make_room()
        while (stop := kernel(engine.setups, self._path, witnessing.cases, self._ledger)) == stops.ASKING:
            witnessing.learn(tally.depth, tally.question)
        if stop == stops.TOO_DEEP:
            raise sizing.too_long(self._game, sizing.estimate_size(self._game).histories)
        if stop in _PROBLEMS:
            raise _unsolvable(self._game, self._path.nodes[1 : tally.depth + 1]["step"], _PROBLEMS[stop])
        return stop == stops.PAUSED

    def tree(self) -> Tree:
        """All that has been walked."""
        self._put_block_by()
        written = {name: getattr(self._ledger, name)[: self.tally[name]] for name in _TABLES}
        return arranged(self._game, self.tally, self._tokens, blocks=self.blocks, **written)

    def _make_room(self) -> None:
        for name in _TABLES:
            table = getattr(self._ledger, name)
            if 2 * self.tally[name] > len(table):
                larger = np.zeros(2 * len(table), table.dtype)  # which takes memory only as it is written
                written = table[: self.tally[name]].view(np.uint8)
                larger.view(np.uint8)[: written.size] = written
                self._ledger = self._ledger._replace(**{name: larger})
        if self.tally.endings == _BLOCK:
            self._put_block_by()

    def _put_block_by(self) -> None:
        ledger, count = self._ledger, self.tally.endings
        self.blocks.append((ledger.ending_sequences[:count].copy(), ledger.ending_payoffs[:count].copy()))
        self.tally.endings = 0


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
        tally=new_structs(Tally),
        veiled=np.array([token_of[name] for name in game.engine.veiled_names]),
        views=new_structs(View, _FIRST_ROOM),
        information_sets=new_structs(InformationSet, _FIRST_ROOM),
        moves=np.zeros(_FIRST_ROOM + 2 * game.num_actions, np.int32),
        examples=new_structs(Example, _FIRST_ROOM),
        ending_sequences=np.zeros((_BLOCK, game.players), np.int32),
        ending_payoffs=np.zeros((_BLOCK, game.players)),
    )
    tally = ledger.tally[0]
    tally.worth, tally.histories, tally.examples = worth, 1, 1
    tally.views = tally.moves = game.players
    tally.lowest_sum, tally.highest_sum = np.inf, -np.inf
    ledger.views[: game.players] = NONE
    return ledger


def _unsolvable(game: Game, steps: Array, problem: str) -> FrogError:
    state = state_after(game, steps)
    return FrogError(
        f"{game.title} cannot be solved: seat {state.player} is to move after "
        f"{state.history_for(state.player)}, but {problem}. Check witnesses, move_witnesses and reveals"
    )
