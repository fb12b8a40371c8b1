"""Flip Over Frog and Mosquito Race: the games, and their PettingZoo, Gymnasium and batch faces."""

from frog_envs import flip_over_frog_v0, mosquito_race_v0
from frog_envs.aec import env
from frog_envs.batch import Batch
from frog_envs.checking import CheckError, check
from frog_envs.decisions import Decisions, read_decisions
from frog_envs.engine.structs import CHANCE, OVER
from frog_envs.errors import FrogError, IllegalMoveError
from frog_envs.frameworks import register, register_known_games
from frog_envs.game import Game
from frog_envs.registry import GAMES, load
from frog_envs.state import State

__all__ = [
    "CHANCE",
    "GAMES",
    "OVER",
    "Batch",
    "CheckError",
    "Decisions",
    "FrogError",
    "Game",
    "IllegalMoveError",
    "State",
    "check",
    "env",
    "flip_over_frog_v0",
    "load",
    "mosquito_race_v0",
    "read_decisions",
    "register",
]

register_known_games()
