"""Results kept as JSON files that name their format and its version."""

import importlib.metadata
import json
import os
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from frog_envs import FrogError
from frog_envs.errors import prefixed
from frog_envs.files import read_whole, write_atomically
from frog_envs.formats import require_version
from frog_envs.validation import Real, Settings, validated

MAX_BYTES = 2**26

Rate = Annotated[Real, Field(ge=0, le=1)]
Reward = Literal["win", "margin", "payoff"]
Figures = tuple[float | None, float | None, float | None]  # a mean, and the ends of its interval
WIN_FIGURES = ("win_rate", "low", "high")
RETURN_FIGURES = ("mean_return", "return_low", "return_high")


@cache
def release() -> str:
    return importlib.metadata.version("frog-envs")


class Extended(Settings):
    """Its `LATER` fields are written only when in use, as a reader refuses a key that it does not know."""

    LATER: ClassVar[tuple[str, ...]] = ()

    def __setstate__(self, state: dict[Any, Any]) -> None:
        """An older release's pickle lacks the later fields."""
        super().__setstate__(state | {"__dict__": vars(self.model_construct()) | state["__dict__"]})

    @model_serializer(mode="wrap")
    def _without_unused(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields = type(self).model_fields
        defaults = {name: fields[name].get_default(call_default_factory=True) for name in self.LATER}
        return {key: each for key, each in serialize(self).items() if (key, each) not in defaults.items()}


class WithReturns(Extended):
    """A mean return and its 95% interval, beside a win rate. Only payoffs and margins need them."""

    LATER: ClassVar[tuple[str, ...]] = RETURN_FIGURES

    mean_return: Real | None = None
    return_low: Real | None = None
    return_high: Real | None = None

    def headline(self, reward: str) -> Figures:
        """The figure for what was played for, and the ends of its interval."""
        return attrgetter(*(WIN_FIGURES if reward == "win" else RETURN_FIGURES))(self)


def returns_of(result: Any) -> dict[str, Any]:
    """What a `WithReturns` takes from an evaluation."""
    return {} if result.reward == "win" else {name: getattr(result, name) for name in RETURN_FIGURES}


class Stored(Extended):
    FORMAT: ClassVar[str]
    VERSION: ClassVar[int] = 1

    def to_json(self, indent: int | None = None) -> str:
        heading = {"format": self.FORMAT, "format_version": self.VERSION}
        return json.dumps(heading | self.model_dump(mode="json"), indent=indent)

    def write(self, path: str | os.PathLike[str]) -> None:
        write_atomically(Path(path), f"{self.to_json(indent=1)}\n".encode())

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        content = read_whole(Path(path), MAX_BYTES)
        try:
            fields = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise FrogError(f"{path} is truncated, damaged or not JSON: {error}") from None
        if not isinstance(fields, dict) or fields.pop("format", None) != cls.FORMAT:
            raise FrogError(f"{path} is JSON, but not a {cls.FORMAT} file")
        require_version(path, fields.pop("format_version", None), cls.VERSION)
        with prefixed(f"{path} is damaged: "):
            return validated(cls, fields, "field")
