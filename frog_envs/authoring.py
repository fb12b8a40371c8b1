"""What a game of your own is written with. docs/own_games.md builds one step by step."""

from typing import Any, TypeAlias

from frog_envs.engine.compile_errors import CompileError
from frog_envs.engine.compiler import compiled
from frog_envs.engine.counts import get, hot, put
from frog_envs.engine.generator import Generator, below, pick, uniform
from frog_envs.engine.structs import NOBODY, Array
from frog_envs.errors import MissingPartError, RulesError
from frog_envs.game import GameOptions

__all__ = [
    "NOBODY",
    "Array",
    "CompileError",
    "GameOptions",
    "Generator",
    "MissingPartError",
    "RulesError",
    "Setup",
    "below",
    "compiled",
    "get",
    "hot",
    "pick",
    "put",
    "uniform",
]

Setup: TypeAlias = Any
"""The struct that compiled rules read their options from.

It has each option that is a number or a flag, `players`, and in `at` the start of each observation field.
"""
