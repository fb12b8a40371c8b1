"""Mosquito Race as a `Game`: its options turned into the tables that the rules read."""

import numpy as np

from frog_envs.drawing.layout import Scene
from frog_envs.engine.structs import Array
from frog_envs.game import Game
from frog_envs.games.mosquito_race import drawing, names, observation, rules, rules_text, text
from frog_envs.games.mosquito_race import options as rule_options
from frog_envs.games.mosquito_race.options import NEGLIGIBLE, Options
from frog_envs.games.mosquito_race.position import Phase, Position, Setup


class MosquitoRace(Game):
    name = "mosquito_race"
    title = "Mosquito Race"
    version = 0
    options: Options
    modules = (rule_options, rules, observation)
    agents = "frog_agents.games.mosquito_race"
    guide = "frog_play.guides.mosquito_race:MosquitoRaceGuide"
    ends_face_up = True  # the hands are shown, though not the order of the draws

    def move_names(self) -> list[str]:
        return names.moves(self.options)

    def outcome_names(self) -> list[str]:
        return names.outcomes(self.options)

    def observation_bounds(self) -> dict[str, Array]:
        return observation.bounds(self.options)

    def rules_text(self) -> str:
        return "\n\n".join(rules_text.paragraphs(self.options))

    def describe(self, position: Position, seat: int | None) -> str:
        return text.describe(self.options, position, seat)

    def draw(self, scene: Scene) -> list[str]:
        return drawing.draw(scene)

    @property
    def max_score(self) -> int:
        return self.options.deck.mosquito + self.options.bonus

    def fill(self, setup: Setup) -> None:
        options, move, outcome = self.options, setup.move, setup.outcome
        setup.actions = setup.moves - 2  # nobody steals from or swaps with themselves
        setup.finish, setup.boxes = len(options.track) + 1, len(options.boxes)
        setup.swap_any, setup.bonus = options.swap == "any", options.bonus
        move.keep, move.back, move.again, move.release, move.steal, move.swap = map(
            names.moves(options).index, ("keep", "back", "again", "release", "steal 0", "swap 0")
        )
        outcome.miss, outcome.draw, outcome.theft = map(
            names.outcomes(options).index, ("miss", "draw mosquito", "take mosquito")
        )
        setup.flowers[1 : setup.finish] = options.track
        setup.hops[: setup.boxes] = options.boxes
        setup.supply[:] = options.supply
        setup.probabilities[: setup.boxes, : setup.boxes + 1] = _landing_probabilities(options)

    def witnesses(self, position: Position) -> set[int]:
        if position.phase == Phase.LAND:
            return set(range(self.players))
        return {int(position.turn), int(position.victim if position.phase == Phase.TAKE else position.turn)}

    def secrets(self, positions: Array) -> Array:
        return positions["pile"] / np.maximum(self.options.supply, 1)


def _landing_probabilities(options: Options) -> Array:
    """For each aim: the probability of each box, then of a miss."""
    boxes = len(options.boxes)
    probabilities = np.full((boxes, boxes + 1), (1 - options.miss) / boxes)
    if options.aiming:
        probabilities[:] = (1 - options.miss - options.accuracy) / (boxes - 1)
        np.fill_diagonal(probabilities, options.accuracy)
    probabilities[:, boxes] = options.miss
    return np.where(probabilities < NEGLIGIBLE, 0, probabilities)
