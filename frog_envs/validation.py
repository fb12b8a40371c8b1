"""Checks settings at the door with pydantic, and words what it finds as one line."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar, get_args

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from frog_envs.errors import FrogError, shown, suggestion
from frog_pickles import portable


@portable
class Settings(BaseModel):
    """Frozen settings in which an unknown key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", validate_default=True, defer_build=True)


S = TypeVar("S", bound=Settings)


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool | np.bool_):
        raise ValueError("should be a number")
    return value.item() if isinstance(value, np.generic) else value


def lowered(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


Whole = Annotated[int, BeforeValidator(_not_a_flag)]
Real = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_not_a_flag)]


def validated(model: type[S], values: Mapping[str, Any], kind: str) -> S:
    """`values` as a `model`. `kind` is what messages call a key, such as 'rule option'."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = error.errors()
        # A misspelt key also shows as a missing one, and the misspelling is the cause.
        first = next((each for each in problems if each["type"] == "extra_forbidden"), problems[0])
        raise FrogError(_worded(first, model, kind)) from None


def _worded(problem: Mapping[str, Any], model: type[BaseModel], kind: str) -> str:
    path = problem["loc"]
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")
    if problem["type"] == "extra_forbidden":
        return f"unknown {kind} {shown(key)}; {suggestion(path[-1], _keys_at(model, path[:-1]))}"
    if problem["type"] == "missing":
        return f"{kind} {key} is missing"
    cause = problem["msg"].removeprefix("Value error, ").removeprefix("Input ").removeprefix("String ")
    cause = cause.partition(" or instance of ")[0]  # the classes are not public
    cause = cause.replace("Tuple should", "should").replace(" after validation", "").replace("tuple", "list")
    return f"{kind} {key}={shown(problem['input'])}: {cause}" if key else cause


def _keys_at(model: type[BaseModel], path: tuple[int | str, ...]) -> list[str]:
    for part in path:
        if isinstance(part, str) and part in model.model_fields:
            model = _model_within(model.model_fields[part].annotation) or model
    return list(model.model_fields)


def _model_within(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_within, get_args(annotation))), None)
