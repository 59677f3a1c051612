"""Spreading blocks of work over this machine's cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial
from itertools import chain, islice
from typing import TypeVar

from biocore.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_thread = threading.local()


def count_jobs(n_jobs: int | None) -> int:
    """Return how many cores to use: `n_jobs`, or for `None` and -1 all that this process may run on."""
    if n_jobs is None or n_jobs == -1:
        return (
            len(os.sched_getaffinity(0))
            if hasattr(os, "sched_getaffinity")
            else os.cpu_count() or 1
        )
    if n_jobs < 1:
        raise InputError(f"n_jobs (--jobs) must be at least 1, or -1 for all cores; got {n_jobs}")
    return n_jobs


def on_one_core[Item, Result](work: Callable[[Item], Result], item: Item) -> Result:
    """Call `work(item)` with any `thread_map` inside it kept on this thread, because the other cores are taken."""
    outer, _thread.is_worker = getattr(_thread, "is_worker", False), True
    try:
        return work(item)
    finally:
        _thread.is_worker = outer


def thread_map[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None = None
) -> Iterator[Result]:
    """Yield `work(item)` in order. The threads live for this call only, so a forked process inherits no dead pool."""
    jobs, items = count_jobs(n_jobs), iter(items)
    first = list(islice(items, 2))
    if jobs == 1 or len(first) < 2 or getattr(_thread, "is_worker", False):
        yield from map(partial(on_one_core, work) if jobs == 1 else work, chain(first, items))
        return
    with ThreadPoolExecutor(jobs) as pool:
        yield from ordered_map(pool, work, chain(first, items), 3 * jobs)


def ordered_map[Item, Result](
    executor: Executor, work: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    """Like `executor.map`, but with at most `ahead` items under way, so that memory does not follow their number."""
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(executor.submit(on_one_core, work, item))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def read_ahead[Item, Result](
    read: Callable[[Item], Result], items: Sequence[Item], jobs: int
) -> Iterator[Result]:
    """Yield `read(item)` in order, reading the next one while the caller works on this one."""
    if jobs == 1 or len(items) < 2 or getattr(_thread, "is_worker", False):
        yield from map(read, items)
        return
    with ThreadPoolExecutor(1) as pool:
        yield from ordered_map(pool, read, items, 2)
