"""The race's `move_features`. An observation alone would not do: it does not show where the frog is aimed."""

from frog_envs import Game
from frog_envs.engine.compiler import compiled
from frog_envs.engine.structs import Array
from frog_envs.games.mosquito_race import rules
from frog_envs.games.mosquito_race.observation import action_of, observe
from frog_envs.games.mosquito_race.position import Phase, Position, Setup


def move_feature_names(game: Game) -> list[str]:
    fields = game.observation_fields.items()
    seen = [f"{name}[{at}]" for name, where in fields for at in range(where.stop - where.start)]
    return ["flowers_due", *(f"action[{action}]" for action in range(game.num_actions)), *seen]


@compiled
def move_features(setup: Setup, position: Position, move: int, features: Array) -> None:
    mover = int(position.turn)
    features[1 + action_of(setup, position, move)] = 1
    rules.play_move(setup, position, move)
    if position.phase == Phase.DRAW:
        features[0] = position.draws_due
    elif position.phase == Phase.LAND:
        for box in range(setup.boxes):
            pad = rules.pad_reached(setup, position, mover, int(setup.hops[box]))
            features[0] += setup.probabilities[position.aim, box] * setup.flowers[pad]
    observe(setup, position, mover, features[1 + setup.actions :])
