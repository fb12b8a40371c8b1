"""Results kept as JSON files that name their format and its version."""

import importlib.metadata
import json
import os
from functools import cache
from pathlib import Path
from typing import Annotated, ClassVar, Self

from pydantic import Field

from frog_envs import FrogError
from frog_envs.errors import prefixed
from frog_envs.files import read_whole, write_atomically
from frog_envs.formats import require_version
from frog_envs.validation import Real, Settings, validated

MAX_BYTES = 2**26

Rate = Annotated[Real, Field(ge=0, le=1)]


@cache
def release() -> str:
    return importlib.metadata.version("frog-envs")


class Stored(Settings):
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
