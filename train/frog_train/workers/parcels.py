"""Agents and run folders as bytes, for workers that cannot see the client's files."""

import hashlib
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import frog_agents
from frog_agents import AgentError
from frog_agents.naming.spec import AgentSpec
from frog_agents.networks import checkpoint, pretrained
from frog_envs import FrogError, Game
from frog_envs.errors import prefixed
from frog_envs.files import write_atomically
from frog_envs.records import read_records
from frog_train.system.files import append_whole
from frog_train.workers.users_code import UsersCode, gather

MAX_BYTES = 2**28


@dataclass(frozen=True)
class Parcel:
    """An agent's name, and the files that it uses."""

    name: str  # as it was typed
    spec: AgentSpec  # with the full paths of its files on the client
    contents: tuple[bytes, ...] = field(default=(), repr=False)
    network: type | None = None  # if its policy is of a user's class
    edition: int = 0  # in which its shipped weights were new

    @property
    def full_name(self) -> str:
        """A name that holds in any of the client's folders."""
        return str(self.spec) if self.contents else self.name

    @property
    def identity(self) -> str:
        """The same wherever its files lie. Sweeps store it, so its spelling must never change."""
        spec, (_, *typed) = self.spec, self.name.split(":")
        if not self.contents:
            name = ":".join([spec.kind, *typed]) if typed else str(spec)
            if self.edition:  # the first edition goes without its number
                return name.partition("@")[0] + f"@{self.edition}" * (self.edition > 1)
            return name
        prefix = {"path": [], "search": [spec.kind, *typed[:1]]}.get(spec.kind, [spec.kind])
        return ":".join([*prefix, *map(digest, self.contents)])


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def pack(name: str, game: Game, is_records: bool = False) -> Parcel:
    """Check all that can be checked without running a user's code, and without torch where possible."""
    spec, network = AgentSpec.parse(name), None
    if is_records:
        next(read_records(*spec.absolute().paths))
    files = spec.files()
    if spec.uses_policy and not is_records:
        network = _users_network(checkpoint.read(spec.weights_file(game), game))
    elif spec.kind not in ("path", "sb3", "python"):
        frog_agents.load(spec, game, 0)
    for file in files:
        if file.stat().st_size > MAX_BYTES:
            raise FrogError(
                f"{file} is larger than the limit for an agent sent to workers, {MAX_BYTES >> 20} MiB"
            )
    contents = tuple(file.read_bytes() for file in files)
    edition = pretrained.edition_for(game, spec.edition) if spec.is_shipped else 0
    return Parcel(name, spec.with_paths(file.absolute() for file in files), contents, network, edition)


def _users_network(saved: checkpoint.Checkpoint) -> type | None:
    """The class must be at hand here. A worker is sent it, and so imports nothing on a file's word either."""
    if not saved.network.name.startswith("python:"):
        return None
    from frog_agents.networks.building import class_for_file  # loads torch

    with prefixed(f"{saved.path}: "):
        return class_for_file(saved.network.name, saved.game)


def code_for(
    game: Game, parcels: Iterable[Parcel], networks: Iterable[type] = (), functions: Iterable[str] = ()
) -> UsersCode:
    """The user's own code that a worker needs for a game, these agents, networks and functions."""
    parcels = list(parcels)
    classes = dict.fromkeys([*networks, *(each.network for each in parcels if each.network)])
    return gather(game, classes, {*functions, *(each.spec.factory for each in parcels if each.spec.factory)})


@contextmanager
def unpacked(parcels: Sequence[Parcel]) -> Iterator[list[str]]:
    """Names that load here. An error or a warning meanwhile gets the user's own names back."""
    with tempfile.TemporaryDirectory() as scratch:
        specs = [_unpack(parcel, Path(scratch, str(place))) for place, parcel in enumerate(parcels)]
        pairs = list(zip(specs, parcels, strict=True))
        given = {str(spec): parcel.name for spec, parcel in pairs if parcel.contents}
        paths = {
            here: there
            for spec, parcel in pairs
            for here, there in zip(spec.paths, parcel.spec.paths, strict=True)
        }

        def as_given(message: object) -> str:
            text = str(message)
            for here, there in (*given.items(), *paths.items()):
                text = text.replace(here, there)
            return text

        def show_as_given(message: Warning | str, *where: Any, **more: Any) -> None:
            show(as_given(message), *where, **more)

        show, warnings.showwarning = warnings.showwarning, show_as_given
        try:
            yield [str(spec) if parcel.contents else parcel.name for spec, parcel in pairs]
        except FrogError as error:
            if as_given(error) != str(error):
                error.args = (as_given(error),)
            if isinstance(error, AgentError):
                error.agent = given.get(error.agent, error.agent)
                error.players = [given.get(name, name) for name in error.players]
            raise
        finally:
            warnings.showwarning = show


def _unpack(parcel: Parcel, stem: Path) -> AgentSpec:
    files = [stem.with_suffix(f".{place}.agent") for place in range(len(parcel.contents))]
    for file, content in zip(files, parcel.contents, strict=True):
        file.write_bytes(content)
    return parcel.spec.with_paths(files)


def read_folder(folder: Path) -> dict[str, bytes]:
    """A folder's files by relative path, without locks and half-written files."""
    files = sorted(file for file in folder.rglob("*") if file.is_file() and not file.name.startswith("."))
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def write_folder(folder: Path, files: dict[str, bytes]) -> None:
    """Write each file whole, in the order given.

    A file that has only grown is added to, since TensorBoard and `tail -f` lose one that is replaced.
    """
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_file() and content.startswith(old := path.read_bytes()):
            append_whole(path, content[len(old) :])
        else:
            write_atomically(path, content)
