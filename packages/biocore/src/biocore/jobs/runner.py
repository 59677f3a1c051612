"""One job over many files: on this machine's cores, or on any executor, with the same result."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager

from biocore import progress
from biocore.errors import RecordingWarning, require
from biocore.jobs.checkpoint import Checkpoint
from biocore.jobs.processes import process_map
from biocore.jobs.tasks import File, Outcome, split_into_tasks
from biocore.parallel import count_jobs, ordered_map, thread_map

type Work = Callable[[Sequence[File]], Outcome]

# Reading short files holds the GIL. With fewer, starting the interpreters costs more than that.
_FILES_WORTH_PROCESSES = 700
_TASKS_AHEAD_ON_A_CLUSTER = 256


def run_job(
    work: Work,
    files: Sequence[File],
    *,
    n_jobs: int | None = None,
    executor: Executor | None = None,
    checkpoint: Checkpoint | None = None,
    processes: bool = False,
) -> Iterator[Outcome]:
    """Yield the outcome of `work` on each small group of files, in order.

    Args:
        work: Picklable, if it is to run in other processes.
        files: The recordings.
        n_jobs: Cores to use; all by default.
        executor: Runs the tasks instead, such as Dask's `client.get_executor()`. Its workers must
            see the same files.
        checkpoint: Keeps each finished task, and supplies those of an earlier run.
        processes: Use processes for a large job. They import the main module again, so only a
            command may ask for it.

    >>> def names(files):
    ...     return Outcome(notes=[file.name for file in files])
    >>> [outcome.notes for outcome in run_job(names, [File.at("a.csv"), File.at("b.csv")])]
    [['a.csv', 'b.csv']]
    """
    tasks = split_into_tasks(files)
    if len(tasks) == 1:
        checkpoint = None
    # Kept outcomes are loaded to check them now, and again in their turn, to bound the memory.
    is_kept = [bool(checkpoint and checkpoint.load(task)) for task in tasks]
    missing = [task for task, kept in zip(tasks, is_kept, strict=True) if not kept]
    results = _start(work, missing, count_jobs(n_jobs), executor, processes)
    n_done = 0
    for task, kept in zip(tasks, is_kept, strict=True):
        if checkpoint and kept:
            outcome = checkpoint.load(task) or work(task)
        else:
            outcome = next(results)
            if checkpoint and _is_worth_keeping(task, outcome):
                checkpoint.save(task, outcome)
        n_done += len(task)
        progress.report("files", n_done, len(files))
        yield outcome


def with_warnings(outcomes: Iterable[Outcome], skipped: dict[str, str]) -> Iterator[Outcome]:
    """Pass on outcomes for a caller in Python: issue their warnings, and add to `skipped`."""
    for outcome in outcomes:
        for note in outcome.notes:
            warnings.warn(note, RecordingWarning, stacklevel=2)
        skipped |= outcome.skipped
        yield outcome


@contextmanager
def dask_executor(address: str | None) -> Iterator[Executor | None]:
    """Yield an executor on the Dask scheduler at `address`, or `None` for no address."""
    if address is None:
        yield None
        return
    with require("distributed", "--scheduler").Client(address, timeout=10) as client:
        yield client.get_executor(pure=False)


def _is_worth_keeping(task: Sequence[File], outcome: Outcome) -> bool:
    """Where every file failed, a mistaken option is likely, which must not displace good work."""
    return not outcome.may_pass and len(outcome.failures) + len(outcome.skipped) < len(task)


def _start(
    work: Work, tasks: list[list[File]], jobs: int, executor: Executor | None, processes: bool
) -> Iterator[Outcome]:
    if executor:
        yield from ordered_map(executor, work, tasks, _TASKS_AHEAD_ON_A_CLUSTER)
    elif processes and jobs > 1 and sum(map(len, tasks)) >= _FILES_WORTH_PROCESSES:
        yield from process_map(work, tasks, jobs)
    else:
        yield from thread_map(work, tasks, jobs)
