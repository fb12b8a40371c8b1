"""An agent's name, parsed once into a value."""

import os
import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from frog_agents.networks import checkpoint, pretrained
from frog_agents.solving import solution
from frog_envs import FrogError, Game
from frog_envs.errors import shown, suggestion, whole_number

MAX_SIMULATIONS = 1_000_000
EXAMPLES = ("random", "greedy", "expert", "ismcts:1000", "pretrained", "search:200:pretrained", "master")
STATISTICS = ":vecnormalize="  # in an sb3: name, between the model's path and its statistics'
_WORDS = ("random", "greedy", "expert", "pretrained", "master")
_EDITION = re.compile(r"pretrained@([0-9]{1,9})")
_FORMS = {
    "ismcts": "ismcts:N",
    "search": "search:N:AGENT",
    "argmax": "argmax:PATH",
    "master": "master:AGENT",
    "sb3": "sb3:PATH",
    "solution": "solution:FILE",
    "python": "python:MODULE:NAME",
}


@dataclass(frozen=True)
class AgentSpec:
    """What a name says. `str(spec)` is the name again, spelt alike for all the ways of typing it.

    Attributes:
        kind: "random", "greedy", "expert", "ismcts", "pretrained", "path" (a user's trained policy),
            "argmax", "search", "master", "sb3", "solution" or "python".
        simulations: The N of `ismcts:N` and `search:N:AGENT`.
        paths: The user's paths in the name, as written: a policy's, a solution's, or an SB3 model's and its
            statistics'.
        factory: The `MODULE:NAME` of `python:MODULE:NAME`.
        edition: The N of `pretrained@N`, or 0 for the newest.
    """

    kind: str
    simulations: int = 0
    paths: tuple[str, ...] = ()
    factory: str = ""
    edition: int = 0

    @classmethod
    def parse(cls, name: Any) -> "AgentSpec":
        """Check a name's form. No file is looked for, so any unknown word is taken for a path."""
        if isinstance(name, AgentSpec):
            return name
        if isinstance(name, os.PathLike):
            return cls("path", paths=(os.fspath(name),))
        if not isinstance(name, str):
            raise FrogError(f"an agent's name must be text or a path, not {shown(name)}")
        kind, rest = _split(name)
        if kind == "master" and ":" not in name:
            return cls(kind)
        if kind in _FORMS and not rest:
            raise FrogError(f"agent {shown(name)} is incomplete; write {_FORMS[kind]}")
        match kind:
            case "path":
                return cls(kind, paths=(name,))
            case "pretrained":
                return cls(kind, edition=_edition(name))
            case "ismcts":
                return cls(kind, _simulations(kind, rest))
            case "search":
                count, _, policy = rest.partition(":")
                return cls(
                    kind, _simulations(kind, count), _policy_paths(policy, name), edition=_edition(policy)
                )
            case "argmax" | "master":
                return cls(kind, paths=_policy_paths(rest, name), edition=_edition(rest))
            case "sb3":
                return cls(kind, paths=tuple(rest.split(STATISTICS, 1)))
            case "solution":
                return cls(kind, paths=(rest,))
        return cls(kind, factory=rest)

    @property
    def is_policy(self) -> bool:
        """Whether it is a trained policy and no more: a path, or `pretrained`."""
        return self.kind in ("path", "pretrained")

    @property
    def uses_policy(self) -> bool:
        """Whether it is a trained policy, or `argmax:`, `search:` or `master:` over one."""
        return self.kind in ("path", "pretrained", "argmax", "search", "master")

    @property
    def is_shipped(self) -> bool:
        """Whether it plays by the weights of `pretrained`."""
        return self.uses_policy and not self.paths

    def pinned(self, game: Game, edition: int = 0) -> "AgentSpec":
        """With an edition, by default the newest, where a plain `pretrained` could mean several."""
        if self.is_shipped and not self.edition and pretrained.edition_for(game) > 1:
            return replace(self, edition=pretrained.edition_for(game, edition))
        return self

    def files(self) -> tuple[Path, ...]:
        """The file that each of `paths` stands for. One that is missing is an error."""
        if self.kind == "solution":
            return (_file("solution", self.paths[0], solution.SUFFIX),)
        if self.kind != "sb3":
            return tuple(map(_policy_file, self.paths))
        model, *statistics = self.paths
        return (
            _file("MaskablePPO model", model, ".zip"),
            *(_file("VecNormalize statistics", path, "") for path in statistics),
        )

    def policy_file(self) -> Path | None:
        """The user's own checkpoint, or None if the agent uses none."""
        return self.files()[0] if self.uses_policy and self.paths else None

    def stored_game(self) -> Game | None:
        """The game and rules that the user's policy or solution was made for."""
        if self.kind == "solution":
            return solution.Solution.read(*self.files()).solved_game()
        return checkpoint.read(file).game if (file := self.policy_file()) else None

    def weights_file(self, game: Game) -> Path:
        """The checkpoint of an agent that `uses_policy`: the user's, or the one shipped for the game."""
        return self.policy_file() or pretrained.file_for(game, self.edition)

    def with_paths(self, paths: Iterable[str | os.PathLike[str]]) -> "AgentSpec":
        """The same agent, with its files somewhere else."""
        return replace(self, paths=tuple(os.fspath(path) for path in paths))

    def absolute(self) -> "AgentSpec":
        """The same agent, named so that it is found from any folder."""
        return self.with_paths(os.path.abspath(_expanded(path)) for path in self.paths)  # noqa: PTH100

    def __str__(self) -> str:
        policy = f"pretrained@{self.edition}" if self.edition else "pretrained"
        if self.paths:
            policy = self.paths[0] if _split(self.paths[0])[0] == "path" else f"./{self.paths[0]}"
        return {
            "path": policy,
            "pretrained": policy,
            "argmax": f"argmax:{policy}",
            "master": "master" if policy == "pretrained" else f"master:{policy}",
            "search": f"search:{self.simulations}:{policy}",
            "ismcts": f"ismcts:{self.simulations}",
            "sb3": f"sb3:{STATISTICS.join(self.paths)}",
            "solution": f"solution:{''.join(self.paths)}",
            "python": f"python:{self.factory}",
        }.get(self.kind, self.kind)


def _split(name: str) -> tuple[str, str]:
    """A name's kind, and what follows it."""
    head, colon, rest = name.partition(":")
    kind = head.strip().lower()
    if _EDITION.fullmatch(kind):
        kind = "pretrained"
    return (kind, rest) if kind in _FORMS or (kind in _WORDS and not colon) else ("path", name)


def _edition(policy: str) -> int:
    found = _EDITION.fullmatch(policy.strip().lower())
    if found and not 1 <= int(found[1]) <= pretrained.NEWEST:
        raise FrogError(f"there is no agent {shown(policy)}; the newest is pretrained@{pretrained.NEWEST}")
    return int(found[1]) if found else 0


def _simulations(kind: str, text: str) -> int:
    plain = re.fullmatch(r"[0-9]{1,18}(_[0-9]{3})*", text.strip()[:40])
    return whole_number(f"N in {_FORMS[kind]}", int(plain[0]) if plain else text, 1, MAX_SIMULATIONS)


def _policy_paths(policy: str, name: str) -> tuple[str, ...]:
    kind = _split(policy)[0]
    if not policy or kind not in ("path", "pretrained"):
        raise FrogError(f"agent {shown(name)} must end in a run folder, a .safetensors file or 'pretrained'")
    return (policy,) if kind == "path" else ()


def _expanded(path: str) -> str:
    return os.path.expanduser(path)  # noqa: PTH111  (Path.expanduser raises for an unknown user)


def _policy_file(written: str) -> Path:
    path = Path(_expanded(written))
    if written and os.path.exists(path):  # noqa: PTH110  (Path.exists raises for a name that is too long)
        if path.is_dir():
            return path / checkpoint.FILE_NAME
        _refuse_archive(path)
        if solution.is_solution(path):
            raise FrogError(f"{path} is a solution, not a trained policy: name it as solution:{written}")
        return path
    if re.search(r"[/\\]|\.safetensors$", written):
        raise FrogError(f"no trained agent at {shown(written, 300)}: there is no such file or folder")
    hint = suggestion(written, EXAMPLES)
    raise FrogError(f"unknown agent {shown(written)}, and no such file or folder; {hint}")


def _refuse_archive(path: Path) -> None:
    if is_zipped_run(path):
        raise FrogError(f"{path} is a zipped run: unzip it, and give the folder")
    if path.name.lower().endswith((".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")):
        raise FrogError(f"{path} is an archive: unpack it, and give the run's folder")


def is_zipped_run(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.endswith(".safetensors") for name in archive.namelist())
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return False


def _file(what: str, written: str, optional_suffix: str) -> Path:
    named = _expanded(written)
    found = next(filter(os.path.isfile, (named, named + optional_suffix)), None)
    if found is None:
        raise FrogError(f"no {what} at {shown(written, 300)}: there is no such file")
    _refuse_archive(Path(found))
    return Path(found)
