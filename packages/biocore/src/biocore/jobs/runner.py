"""One job over many files: on this machine's cores, or on any executor, with the same result."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager

from biocore import progress
from biocore.errors import require
from biocore.jobs.checkpoint import Checkpoint
from biocore.jobs.tasks import File, Outcome, split_into_tasks
from biocore.parallel import count_jobs, ordered_map, thread_map

_TASKS_WORTH_PROCESSES = (
    24  # per core; with fewer, starting the interpreters costs more than the GIL does
)
_TASKS_AHEAD_ON_A_CLUSTER = 256


def run_job(
    work: Callable[[Sequence[File]], Outcome],
    paths: Sequence[str],
    *,
    n_jobs: int | None = None,
    executor: Executor | None = None,
    checkpoint: Checkpoint | None = None,
    processes: bool = False,
) -> Iterator[Outcome]:
    """Yield the outcome of `work` on each small group of files, in order.

    Args:
        work: Picklable, if it is to run in other processes.
        paths: The recordings.
        n_jobs: Cores to use; all by default.
        executor: Runs the tasks instead, such as Dask's `client.get_executor()`. Its workers must see the same files.
        checkpoint: Keeps each finished task, and supplies those of an earlier run.
        processes: Use processes for a large job. They import the main module again, so only a command may ask for it.
    """
    tasks, jobs = split_into_tasks(paths), count_jobs(n_jobs)
    checkpoint = checkpoint if len(tasks) > 1 else None
    finished = [bool(checkpoint and checkpoint.has(task)) for task in tasks]
    missing = [task for task, done in zip(tasks, finished, strict=True) if not done]
    if executor:
        results = ordered_map(executor, work, missing, _TASKS_AHEAD_ON_A_CLUSTER)
    elif processes and jobs > 1 and len(missing) >= _TASKS_WORTH_PROCESSES * min(jobs, 2):
        results = _process_map(work, missing, jobs)
    else:
        results = thread_map(work, missing, jobs)
    n_done = 0
    for task, done in zip(tasks, finished, strict=True):
        outcome = checkpoint.load(task) if checkpoint and done else next(results)
        if (
            checkpoint and not done and not outcome.failures
        ):  # a failure may have been passing, so it is tried again
            checkpoint.save(task, outcome)
        n_done += len(task)
        progress.report("files", n_done, len(paths))
        yield outcome


@contextmanager
def dask_executor(address: str | None) -> Iterator[Executor | None]:
    """Yield an executor on the Dask scheduler at `address`, or `None` for no address."""
    if address is None:
        yield None
        return
    with require("distributed", "--scheduler").Client(address, timeout=10) as client:
        yield client.get_executor(pure=False)


def _process_map(
    work: Callable[[Sequence[File]], Outcome], tasks: list[list[File]], jobs: int
) -> Iterator[Outcome]:
    with ProcessPoolExecutor(
        jobs, multiprocessing.get_context("spawn"), initializer=_follow_parent
    ) as pool:
        yield from ordered_map(pool, work, tasks, 3 * jobs)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
