"""Work in other processes of this machine, safe against the death of any of them."""

import multiprocessing
import os
import pickle
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from biocore.parallel import ordered_map


def process_map[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> Iterator[Result]:
    """Yield `work(item)` in order, from `jobs` processes. They import the main module again.

    Results travel as files: the pool would wait for ever on a worker that was killed halfway
    through sending a long message, whereas a short one arrives whole or not at all.
    """
    context = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(jobs, context, _follow_parent, (folder,)) as pool,
    ):
        for path in ordered_map(pool, partial(_to_file, work, folder), items, ahead=2 * jobs):
            result = pickle.loads(path.read_bytes())
            path.unlink()
            yield result


def _to_file[Item](work: Callable[[Item], object], folder: str, item: Item) -> Path:
    result = work(item)
    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
        pickle.dump(result, file)
    return Path(file.name)


def _follow_parent(folder: str) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it or leave its `folder` behind."""

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            shutil.rmtree(folder, ignore_errors=True)
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
