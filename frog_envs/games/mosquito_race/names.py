"""The names of moves and outcomes, in the order of their numbers."""

from frog_envs.games.mosquito_race.options import CARDS, Options


def moves(options: Options) -> list[str]:
    aims = [f"aim {box}" for box in options.boxes] if options.aiming else ["jump"]
    against = [f"{card} {seat}" for card in ("steal", "swap") for seat in range(options.players)]
    return [*aims, "keep", "back", "again", "release", *against]


def outcomes(options: Options) -> list[str]:
    cards = [f"{verb} {card}" for verb in ("draw", "take") for card in CARDS]
    return [*(f"land {box}" for box in options.boxes), "miss", *cards]
