"""Spreading blocks of work over this machine's cores."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from itertools import chain, islice

from biocore.errors import InputError


class _ThreadState(threading.local):
    is_worker = False


_thread = _ThreadState()


def count_jobs(n_jobs: int | None) -> int:
    """Return how many cores to use: `n_jobs`, or for `None` and -1 all that we may run on.

    >>> count_jobs(3)
    3
    """
    if n_jobs is None or n_jobs == -1:
        return os.process_cpu_count() or 1
    if n_jobs < 1:
        raise InputError(f"n_jobs (--jobs) must be at least 1, or -1 for all cores; got {n_jobs}")
    return n_jobs


def on_one_core[Item, Result](work: Callable[[Item], Result], item: Item) -> Result:
    """Return `work(item)`, keeping any `thread_map` in it on this thread: the others are busy."""
    was_worker = _thread.is_worker
    _thread.is_worker = True
    try:
        return work(item)
    finally:
        _thread.is_worker = was_worker


def thread_map[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None = None
) -> Iterator[Result]:
    """Yield `work(item)` for each item in order, on `n_jobs` cores or else all.

    The threads live for this call only, so a forked process inherits no dead pool.

    >>> list(thread_map(abs, [-1, 2, -3]))
    [1, 2, 3]
    """
    jobs = count_jobs(n_jobs)
    rest = iter(items)
    first_two = list(islice(rest, 2))
    items = chain(first_two, rest)
    if jobs == 1 or _thread.is_worker:
        yield from map(partial(on_one_core, work), items)
    elif len(first_two) < 2:  # a single item may spread its own work
        yield from map(work, items)
    else:
        with ThreadPoolExecutor(jobs) as pool:
            yield from ordered_map(pool, work, items, ahead=3 * jobs)


def ordered_map[Item, Result](
    executor: Executor, work: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    """Yield `work(item)` in order, with at most `ahead` items under way to bound the memory."""
    # Dask's executor has its own `map`, which takes no buffer size.
    return Executor.map(executor, partial(on_one_core, work), items, buffersize=ahead)


def read_ahead[Item, Result](
    read: Callable[[Item], Result], items: Sequence[Item], jobs: int
) -> Iterator[Result]:
    """Yield `read(item)` in order. With several `jobs`, read the next while the caller works.

    >>> list(read_ahead(abs, [-1, 2], jobs=2))
    [1, 2]
    """
    if jobs == 1 or len(items) < 2 or _thread.is_worker:
        yield from map(read, items)
        return
    with ThreadPoolExecutor(1) as pool:
        yield from ordered_map(pool, read, items, ahead=1)
