"""The files being viewed: their table, the few that are open, and the thread that analyses them."""

import logging
import threading
import weakref
from collections import deque
from collections.abc import Sequence
from functools import partial

from biocore import progress
from biocore.errors import InputError, OptionalDependencyError, describe
from biocore.viewer.sources import Source
from biocore.viewer.tool import Layers, Reply, Tool
from biocore.viewer.traces import Traces

BAD_INPUT = (InputError, OSError, OptionalDependencyError, MemoryError)

_FILES_KEPT_OPEN = 2
_HEAD_START_SECONDS = 2  # for the first picture, before the analysis takes the processor


class OpenFile:
    """One `source` in use.

    Attributes:
        layers: The tool's verdicts, once it has them.
        failure: Why it has none, if it failed.
        progress: How far the analysis has come, from 0 to 1.
    """

    def __init__(self, number: int, source: Source) -> None:
        self.number = number
        self.source = source
        self.layers: Layers | None = None
        self.failure: str | None = None
        self.progress = 0.0
        self._traces: Traces | None = None
        self._opening = threading.Lock()

    @property
    def traces(self) -> Traces:
        """The signal, which is opened on first use."""
        with self._opening:
            self._traces = self._traces or Traces(self.source.open())
            return self._traces

    @property
    def is_waiting(self) -> bool:
        """Whether the analysis is still to come."""
        return self.layers is None and self.failure is None


class _GiveWay(BaseException):
    """Ends an analysis that the user is not waiting for."""


class Catalogue:
    """Analyses `sources` with `tool`, one at a time and the one on screen first.

    Only a row is kept of a file that is not open, so memory does not follow their number.

    Attributes:
        rows: Per source, its cells in the table. `status` is `waiting`, `done` or `failed`.
    """

    def __init__(self, tool: Tool, sources: Sequence[Source]) -> None:
        self.tool = tool
        self.sources = sources
        self.rows: list[Reply] = [{"name": source.name, "status": "waiting"} for source in sources]
        self._unlisted = deque(range(len(sources)))
        self._recent: deque[OpenFile] = deque(maxlen=_FILES_KEPT_OPEN)
        self._in_use = weakref.WeakValueDictionary[int, OpenFile]()
        self._wanted: OpenFile | None = None
        self._is_closed = False
        self._may_start = threading.Event()
        self._changed = threading.Condition()
        self._worker = threading.Thread(target=self._work, name="viewer analysis", daemon=True)
        self._worker.start()

    def open(self, number: int) -> OpenFile:
        """Return the source at position `number`, and keep it open for a while."""
        with self._changed:
            file = self._file(number)
            if file in self._recent:
                self._recent.remove(file)
            self._recent.append(file)
            return file

    def hurry(self, file: OpenFile | None = None) -> None:
        """Start the analysis if it has not begun, and take `file` next if one is given."""
        with self._changed:
            self._wanted = file or self._wanted
            self._changed.notify()
        self._may_start.set()

    def list_again(self, file: OpenFile, layers: Layers) -> None:
        """Bring the row of `file` up to date with its `layers`."""
        self.rows[file.number] = {
            "name": file.source.name,
            "status": "done",
            "duration": file.traces.duration,
            "channels": len(file.traces.places),
            **layers.row(),
        }

    def close(self) -> None:
        """Stop analysing, and wait for the block in hand."""
        self._is_closed = True
        self.hurry()
        self._worker.join()

    def _file(self, number: int) -> OpenFile:
        return self._in_use.setdefault(number, OpenFile(number, self.sources[number]))

    def _work(self) -> None:
        self._may_start.wait(_HEAD_START_SECONDS)
        while file := self._wait_for_file():
            self._analyse(file)

    def _wait_for_file(self) -> OpenFile | None:
        with self._changed:
            self._changed.wait_for(lambda: self._is_closed or self._next_file())
            return None if self._is_closed else self._next_file()

    def _next_file(self) -> OpenFile | None:
        if self._wanted and self._wanted.is_waiting:
            return self._wanted
        while self._unlisted and self.rows[self._unlisted[0]]["status"] != "waiting":
            self._unlisted.popleft()
        return self._file(self._unlisted[0]) if self._unlisted else None

    def _analyse(self, file: OpenFile) -> None:
        progress.listener.set(partial(self._on_progress, file))
        try:
            layers = self.tool.analyse(file.source, file.traces.parts)
            self.list_again(file, layers)
            file.layers = layers
        except _GiveWay:
            file.progress = 0.0
        except BAD_INPUT as error:
            self._fail(file, explain(error, file.source))
        except Exception as error:  # our bug: say so, and go on with the other files
            logging.getLogger(__name__).exception("the analysis of %r failed", file.source.name)
            self._fail(file, f"a bug in {self.tool.name}: {describe(error)}")
        finally:
            progress.listener.set(None)

    def _fail(self, file: OpenFile, reason: str) -> None:
        self.rows[file.number] = {"name": file.source.name, "status": "failed", "note": reason}
        file.failure = reason

    def _on_progress(self, file: OpenFile, label: str, done: float, total: float) -> None:
        file.progress = done / total if total else 0.0
        wanted = self._wanted
        is_in_the_way = wanted is not None and wanted is not file and wanted.is_waiting
        if self._is_closed or is_in_the_way:
            raise _GiveWay


def explain(error: BaseException, source: Source) -> str:
    """Return `error` as one line, without the name of the `source` beside which it is shown.

    >>> explain(InputError("a.csv: it is empty"), Source("a.csv", None, tuple))
    'it is empty'
    """
    return describe(error).removeprefix(f"{source.path}: ").removeprefix(f"{source.name}: ")
