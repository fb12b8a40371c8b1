"""Forms a team on `torch.distributed`: of child processes, or of those that `torchrun` started."""

import atexit
import os
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist

from frog_envs import FrogError
from frog_envs.engine.memory import require_memory
from frog_envs.errors import shown
from frog_train.runs.settings import TrainSettings
from frog_train.selfplay.processes.team import ALONE, LEADER, LostProcessError, Team
from frog_train.system.launcher import is_torchrun_follower, torchrun_size
from frog_train.workers.pool import Workers, open_workers, spread

LOOPBACK = "127.0.0.1"
TO_CONNECT = timedelta(minutes=2)
# A local process that dies closes its sockets. One that lives may take any time, as in a user's callback.
TO_ANSWER = timedelta(days=7)
SECONDS_FOR_CAUSE = 5.0
POLL_SECONDS = 0.02
PROCESS_BYTES = 300 << 20  # with torch and numba loaded


def team_to_lead(settings: TrainSettings, follow: Callable[[Team], object]) -> AbstractContextManager[Team]:
    """All that `torchrun` started, or else this process and children that each call `follow`."""
    if is_torchrun_follower():
        raise FrogError("torchrun serves only train and resume; for anything else, set processes")
    size = torchrun_size() if torchrun_size() > 1 else settings.processes or 1
    if size == 1:
        return nullcontext(ALONE)
    settings.require_sharing(size)
    if torchrun_size() > 1:
        return nullcontext(torchrun_team())
    require_memory(size, "processes", PROCESS_BYTES)
    return _local_team(size, follow)


def torchrun_team() -> Team:
    """Gloo carries what is on the CPU, and NCCL what is on a GPU. A script's own group is used as it is."""
    local_rank, local_size = int(os.environ["LOCAL_RANK"]), int(os.environ["LOCAL_WORLD_SIZE"])
    if not dist.is_initialized():
        has_nccl = torch.cuda.is_available() and dist.is_nccl_available()
        if has_nccl:
            torch.cuda.set_device(local_rank % torch.cuda.device_count())
        try:
            dist.init_process_group("cpu:gloo,cuda:nccl" if has_nccl else "gloo")
        except RuntimeError as error:
            raise FrogError(f"torchrun's processes cannot reach each other: {shown(error, 300)}") from None
        atexit.register(lambda: dist.is_initialized() and dist.destroy_process_group())
    return Team(dist.group.WORLD, local_rank, local_size)


@contextmanager
def _local_team(size: int, follow: Callable[[Team], object]) -> Iterator[Team]:
    """The children end with the block, or with this process."""
    with ThreadPoolExecutor(1) as watcher, open_workers(size - 1) as workers:
        with tempfile.TemporaryDirectory(prefix="frog-team-") as scratch:
            task = partial(_serve, follow, Path(scratch), size)
            failure = watcher.submit(_first_failure, workers, task, size)
            while not all(Path(scratch, str(rank)).exists() for rank in range(1, size)):
                if wait([failure], POLL_SECONDS).done:
                    raise FrogError(failure.result())
            team = _connected(Path(scratch), LEADER, size)
        try:
            yield team
        except LostProcessError as error:
            if wait([failure], SECONDS_FOR_CAUSE).done:
                error.cause = failure.result() or error.cause
            raise
        finally:
            team.leave()


def _first_failure(workers: Workers, task: Callable[[int], None], size: int) -> str | None:
    for place, result in spread(workers, task, range(1, size)):
        if isinstance(result, FrogError):
            workers.close()  # so that none waits for another
            return f"process {place + 2} of {size} failed: {result}"
    return None


def _serve(follow: Callable[[Team], object], scratch: Path, size: int, rank: int) -> None:
    (scratch / str(rank)).touch()  # torch is loaded, so connecting will be quick
    with suppress(LostProcessError):  # the process that failed first has the cause
        team = _connected(scratch, rank, size)
        try:
            follow(team)
        finally:
            team.leave()


def _connected(scratch: Path, rank: int, size: int) -> Team:
    """A group that no other machine can reach, and that leaves torch's default group to the user.

    `init_process_group` cannot make one: its TCP store listens on every interface, and it binds Gloo to
    whatever the host's name resolves to. So the processes meet in a file, and Gloo is given its device.
    """
    gloo: Any = dist.ProcessGroupGloo
    options = gloo._Options()  # noqa: SLF001
    try:
        options._devices = [gloo.create_device(hostname=LOOPBACK, lazy_init=False)]  # noqa: SLF001
        options._timeout, options._threads = TO_CONNECT, 1  # noqa: SLF001
        store = dist.FileStore(str(scratch / "store"))
        group = gloo(store, rank, size, options)
        group.barrier().wait()  # nobody needs the file after this
    except RuntimeError as error:
        raise FrogError(f"the processes cannot connect on {LOOPBACK}: {shown(error, 300)}") from None
    group.set_timeout(TO_ANSWER)
    return Team(group, rank, size)
