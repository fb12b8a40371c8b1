"""A depth-first walk of the rules that can stop and go on. `specialise` loads it once for each game."""

from typing import Any

from frog_agents.solving.ledger import (
    ASKING,
    DONE,
    FORGETFUL,
    MARGIN,
    NONE,
    PAUSED,
    SHARE_OF_WIN,
    TOO_DEEP,
    UNSURE_OF_MOVES,
    Ledger,
    Path,
    view_after,
)
from frog_agents.solving.witnessing import REVEALS, UNKNOWN, WITNESSES, Cases, answer
from frog_envs.engine.compiler import compiled
from frog_envs.engine.interface import Rules
from frog_envs.engine.limits import require_moves, require_sound
from frog_envs.engine.structs import CHANCE, OVER

rules: Rules = globals()["rules"]
kernels: Any = globals()["kernels"]

_ENTERED = -1
_NEVER = 2**31


@compiled
def walk(setups: Any, path: Path, cases: Cases, ledger: Ledger) -> int:
    """Go on until the tree is done, the ledger is full or Python must answer. Returns which."""
    setup, tally = setups[0], ledger.tally[0]
    while tally.depth >= 0:
        depth = tally.depth
        if path.nodes[depth].left > 0:
            _descend(setup, path, depth)
            tally.depth += 1
            tally.histories += 1
        elif path.nodes[depth].left == 0:
            tally.depth -= 1
        elif path.positions[depth].player == OVER:
            if tally.endings == len(ledger.ending_payoffs):
                return PAUSED
            _note_ending(setup, path, ledger, depth)
            tally.depth -= 1
        else:
            status = _enter(setup, path, cases, ledger, depth)
            if status != _ENTERED:
                return status
    return DONE


@compiled
def _descend(setup: Any, path: Path, depth: int) -> None:
    node, child, mover = path.nodes[depth], path.nodes[depth + 1], path.positions[depth].player
    node.left -= 1
    path.positions[depth + 1] = path.positions[depth]
    position = path.positions[depth + 1]
    child.left, child.example, child.revealed = NONE, NONE, _NEVER
    child.choice, child.probability = path.choices[depth, node.left], node.probability
    child.secret = node.secret if node.witnesses == (1 << setup.players) - 1 else depth + 1
    for seat in range(setup.players):
        child.sequences[seat] = node.first + node.left if seat == mover else node.sequences[seat]
    if mover == CHANCE:
        child.step = setup.moves + child.choice
        child.probability *= path.weights[depth, node.left] / node.total_weight
        rules.play_outcome(setup, position, child.choice)
    else:
        child.step = rules.move_of(setup, position, child.choice)
        rules.play_move(setup, position, child.step)
    require_sound(setup, position, depth + 1)


@compiled
def _note_ending(setup: Any, path: Path, ledger: Ledger, depth: int) -> None:
    tally, node, position = ledger.tally[0], path.nodes[depth], path.positions[depth]
    total, matters = 0.0, False
    for seat in range(setup.players):
        if tally.worth == SHARE_OF_WIN:
            payoff = kernels.share(setup, position, seat)
        else:
            payoff = kernels.payoff(setup, position, seat, tally.worth == MARGIN)
        ledger.ending_sequences[tally.endings, seat] = node.sequences[seat]
        ledger.ending_payoffs[tally.endings, seat] = node.probability * payoff
        total, matters = total + payoff, matters or payoff != 0
    tally.lowest_sum, tally.highest_sum = min(tally.lowest_sum, total), max(tally.highest_sum, total)
    tally.endings += matters


@compiled
def _enter(setup: Any, path: Path, cases: Cases, ledger: Ledger, depth: int) -> int:
    """Find what each seat has seen, and list the next steps. It can be begun again after any stop."""
    tally, node = ledger.tally[0], path.nodes[depth]
    if depth + 1 == len(path.nodes):
        return TOO_DEEP
    if (
        tally.views + setup.players * depth >= ledger.views.size
        or tally.information_sets >= ledger.information_sets.size
        or tally.moves + setup.actions >= ledger.moves.size
        or tally.examples + depth >= ledger.examples.size
    ):
        return PAUSED
    tally.question = WITNESSES
    node.witnesses = answer(cases, path.words[depth], WITNESSES)
    revealed = UNKNOWN if node.witnesses == UNKNOWN else _reveal(path, cases, tally, depth)
    if revealed == UNKNOWN:
        return ASKING
    for seat in range(setup.players):
        _see(path, ledger, depth, seat, 1 if revealed else max(depth, 1))
    if path.positions[depth].player == CHANCE:
        _list_outcomes(setup, path, depth)
        return _ENTERED
    _list_actions(setup, path, depth)
    return _join_information_set(setup, path, ledger, depth)


@compiled
def _reveal(path: Path, cases: Cases, tally: Any, depth: int) -> int:
    """Mark the secrets that this position reveals. Returns how many, or UNKNOWN."""
    count, secret = 0, path.nodes[depth].secret
    while secret > 0:
        kept = path.nodes[secret]
        if kept.revealed >= depth:  # any such mark was left by a branch that is done
            tally.question = REVEALS + kept.step
            is_revealed = answer(cases, path.words[depth], tally.question)
            if is_revealed == UNKNOWN:
                return UNKNOWN
            kept.revealed = depth if is_revealed else _NEVER
            count += is_revealed
        secret = path.nodes[secret - 1].secret
    return count


@compiled
def _see(path: Path, ledger: Ledger, depth: int, seat: int, start: int) -> None:
    """Find the seat's view, by reading the steps from depth `start` on as it now knows them."""
    view = path.nodes[start - 1].views[seat]
    for at in range(start, depth + 1):
        node = path.nodes[at]
        is_known = (path.nodes[at - 1].witnesses >> seat & 1) == 1 or node.revealed <= depth
        token = node.step if is_known else ledger.veiled[node.step]
        view = view_after(ledger.views, ledger.tally[0], view, token, node.views[seat])
    path.nodes[depth].views[seat] = view


@compiled
def _list_outcomes(setup: Any, path: Path, depth: int) -> None:
    node, position = path.nodes[depth], path.positions[depth]
    kernels.outcome_at(setup, position, 0.0)  # which refuses bad weights
    node.left, node.total_weight = 0, 0.0
    first, stop = rules.outcomes(setup, position)
    for outcome in range(first, stop):
        weight = rules.weight(setup, position, outcome)
        path.choices[depth, node.left], path.weights[depth, node.left] = outcome, weight
        node.total_weight += weight
        node.left += weight > 0


@compiled
def _list_actions(setup: Any, path: Path, depth: int) -> None:
    rules.mark_legal(setup, path.positions[depth], path.mask)
    found = 0
    for action in range(setup.actions):
        path.choices[depth, found] = action
        found += path.mask[action] != 0
        path.mask[action] = 0
    path.nodes[depth].left = require_moves(found)


@compiled
def _join_information_set(setup: Any, path: Path, ledger: Ledger, depth: int) -> int:
    """Find or make the mover's, and check that this history agrees with the others in it."""
    tally, node, position = ledger.tally[0], path.nodes[depth], path.positions[depth]
    seat = position.player
    view = ledger.views[node.views[seat]]
    is_new = view.information_set == NONE
    if is_new:
        view.information_set = tally.information_sets
        new = ledger.information_sets[tally.information_sets]
        new.seat, new.view, new.parent = seat, node.views[seat], node.sequences[seat]
        new.first, new.size, new.example = tally.moves, node.left, _example(path, ledger, depth)
        tally.information_sets += 1
        tally.moves += node.left
    found = ledger.information_sets[view.information_set]
    node.first = found.first
    if found.parent != node.sequences[seat]:
        return FORGETFUL
    for index in range(node.left):
        move = rules.move_of(setup, position, path.choices[depth, index])
        if is_new:
            ledger.moves[found.first + index] = move
        elif found.size != node.left or ledger.moves[found.first + index] != move:
            return UNSURE_OF_MOVES
    return _ENTERED


@compiled
def _example(path: Path, ledger: Ledger, depth: int) -> int:
    """Write down the present history, as far as it is not written yet."""
    tally, written = ledger.tally[0], depth
    while path.nodes[written].example == NONE:
        written -= 1
    for at in range(written + 1, depth + 1):
        new = ledger.examples[tally.examples]
        new.parent, new.choice = path.nodes[at - 1].example, path.nodes[at].choice
        path.nodes[at].example = tally.examples
        tally.examples += 1
    return path.nodes[depth].example
