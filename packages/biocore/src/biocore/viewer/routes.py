"""The questions that the page asks. Each is a POST of JSON to `api/NAME`, answered in JSON."""

import base64
import json
import mimetypes
import threading
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from biocore.errors import InputError, describe
from biocore.viewer.catalogue import BAD_INPUT, Catalogue, OpenFile, explain
from biocore.viewer.display_filter import DisplayFilter
from biocore.viewer.file_table import arrange
from biocore.viewer.tool import Layers, Query, Reply
from biocore.viewer.viewport import Viewport

_MOST_REQUEST_BYTES = 128 << 20  # undoing the relabelling of two million beats takes a tenth
_VIEW_SECONDS = 0.04  # of reading, before a wide view is sent unfinished
_OVERVIEW_SECONDS = 0.2


class Questions:
    """The answers about a `catalogue`. A query names a file by its name in the table."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._numbers = {source.name: number for number, source in enumerate(catalogue.sources)}
        self._editing = threading.Lock()

    def about(self, query: Query) -> Reply:
        """Return the tool's name and columns, and the number of files."""
        tool = self._catalogue.tool
        return {
            "tool": tool.name,
            "columns": [asdict(column) for column in tool.columns],
            "nFiles": len(self._catalogue.sources),
            "firstFile": self._catalogue.sources[0].name,
        }

    def files(self, query: Query) -> Reply:
        """Return `limit` rows of the table from `offset`, and how many files have each status."""
        self._catalogue.hurry()
        rows = self._catalogue.rows
        order = self._order(query)
        statuses = [row["status"] for row in rows]
        return {
            "rows": [rows[number] for number in order[query["offset"] :][: query["limit"]]],
            "nMatching": len(order),
            "nWaiting": statuses.count("waiting"),
            "nFailed": statuses.count("failed"),
        }

    def next_file(self, query: Query) -> Reply:
        """Return the name `step` rows on from a file in the table as it is arranged, if any."""
        order = self._order(query)
        number = self._number(query)
        position = order.index(number) + query["step"] if number in order else 0
        exists = 0 <= position < len(order)
        return {"name": self._catalogue.sources[order[position]].name if exists else None}

    def recording(self, query: Query) -> Reply:
        """Return a file's length, clock and channels."""
        file = self._file(query)
        try:
            return file.traces.describe()
        except BAD_INPUT as error:
            raise InputError(explain(error, file.source)) from error

    def status(self, query: Query) -> Reply:
        """Have a file analysed next (anew, with `again`), and say how far that has come."""
        file = self._file(query)
        if query.get("again"):
            file.layers = None
            file.failure = None
            file.progress = 0.0
        self._catalogue.hurry(file)
        return {"isWaiting": file.is_waiting, "progress": file.progress, "failure": file.failure}

    def view(self, query: Query) -> Reply:
        """Return the traces of a stretch, and the tool's layers if it has them yet."""
        file = self._file(query)
        viewport = _viewport(file, query)
        reply = file.traces.view(viewport, DisplayFilter(**query["filter"]), _VIEW_SECONDS)
        return reply | {"layers": file.layers and file.layers.view(viewport, query)}

    def overview(self, query: Query) -> Reply:
        """Like `view`, for the whole recording and unfiltered."""
        file = self._file(query)
        viewport = _viewport(file, query)
        reply = file.traces.view(viewport, DisplayFilter(), _OVERVIEW_SECONDS)
        return reply | {"layers": file.layers and file.layers.overview(viewport, query)}

    def finding(self, query: Query) -> Reply:
        """Return the span of the finding after `time`, or before it."""
        layers = _layers(self._file(query))
        return {"span": layers.finding(query["time"], query["forward"], query)}

    def details(self, query: Query) -> Reply:
        """Return what the tool's panel shows."""
        return _layers(self._file(query)).details(query)

    def edit(self, query: Query) -> Reply:
        """Make and save a `change` to the labels, and return the change that undoes it."""
        file = self._file(query)
        layers = _layers(file)
        with self._editing:
            undo = layers.edit(query["change"])
            self._catalogue.list_again(file, layers)
        return {"undo": undo}

    def _order(self, query: Query) -> list[int]:
        return arrange(self._catalogue.rows, query["words"], query["sort"], query["descending"])

    def _number(self, query: Query) -> int:
        if query["file"] not in self._numbers:
            raise InputError("this viewer was not given that file")
        return self._numbers[query["file"]]

    def _file(self, query: Query) -> OpenFile:
        return self._catalogue.open(self._number(query))


def make_app(catalogue: Catalogue) -> Starlette:
    """Return the application that serves the page and answers it from `catalogue`."""
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say text/plain
    questions = Questions(catalogue)
    names = [name for name in vars(Questions) if not name.startswith("_")]
    api = [
        Route(f"/{name}", partial(_respond, getattr(questions, name)), methods=["POST"])
        for name in names
    ]
    # The tool's script is served from the same folder as the modules that it imports.
    page = StaticFiles(
        packages=[("biocore.viewer", "page"), (catalogue.tool.package, "page")], html=True
    )
    routes = [Mount("/api", routes=api), Mount("/", page)]
    return Starlette(routes=routes, max_body_size=_MOST_REQUEST_BYTES)


async def _respond(answer: Callable[[Query], Reply], request: Request) -> Response:
    try:
        reply = await run_in_threadpool(answer, await request.json())
    except (*BAD_INPUT, json.JSONDecodeError) as error:
        return _json({"error": describe(error)}, status_code=400)
    return _json(reply)


def _json(reply: Reply, status_code: int = 200) -> Response:
    text = json.dumps(reply, default=_pack, allow_nan=False)
    return Response(text, status_code, media_type="application/json")


def _pack(numbers: Any) -> Reply:
    """Arrays travel as their bytes, which keeps NaN and spares printing each number."""
    return {"float64": base64.b64encode(numbers.astype("<f8").tobytes()).decode()}


def _viewport(file: OpenFile, query: Query) -> Viewport:
    channels = tuple(query["channels"])
    if not set(channels) <= set(range(len(file.traces.places))):
        raise InputError(f"the file has {len(file.traces.places)} channels; got {channels}")
    return Viewport(query["start"], query["stop"], query["width"], channels)


def _layers(file: OpenFile) -> Layers:
    if file.layers is None:
        raise InputError(file.failure or "the analysis of this file has not ended yet")
    return file.layers
