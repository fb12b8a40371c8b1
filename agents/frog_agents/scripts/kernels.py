"""Runs a game's scripts on observations. `specialise` loads this module once for each game."""

from typing import Any

from frog_agents.core.interface import Script, Scripts
from frog_envs.engine.compiler import compiled
from frog_envs.engine.interface import Rules
from frog_envs.engine.structs import Array

rules: Rules = globals()["rules"]
worlds: Any = globals()["worlds"]
scripts: Scripts = globals()["scripts"]


@compiled
def within(mask: Array, action: int) -> int:
    """A caller may mask more than the rules do; the first action left then stands in."""
    if not mask[action]:
        for other in range(mask.size):
            if mask[other]:
                return other
    return action


def _kernel_for(script: Script) -> Any:
    # It takes its arrays one by one, since numba is slow to find the type of a tuple.
    def run_script(
        setups: Array,
        seen: Array,
        masks: Array,
        generators: Array,
        actions: Array,
        notes: Array,
        spare: Array,
        moves: Array,
    ) -> bool:
        """False at an observation that no game could give. The last of `spare` holds the position."""
        setup, position = setups[0], spare[-1]
        for row in range(actions.size):
            if not worlds.recall_row(setup, seen[row], position, generators[row]):
                return False
            move = script(setup, position, notes, spare[:-1], moves, generators[row])
            actions[row] = within(masks[row], rules.action_of(setup, position, move))
        return True

    return compiled(run_script)


greedy, expert = _kernel_for(scripts.greedy), _kernel_for(scripts.expert)
