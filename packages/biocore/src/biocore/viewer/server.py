"""Starting the viewer, showing it and stopping it."""

import contextlib
import html
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Sequence
from typing import Self

import uvicorn

from biocore.errors import InputError
from biocore.viewer.access import Gate
from biocore.viewer.catalogue import Catalogue
from biocore.viewer.routes import make_app
from biocore.viewer.sources import Source
from biocore.viewer.tool import Tool

_LOOPBACK = "127.0.0.1"
_HIGHEST_PORT = 65_535


class Viewer:
    """A running viewer. A notebook shows it inline; `close` or a `with` block stops it.

    Args:
        tool: Whose layers to add.
        sources: What to show.
        port: Where to listen on the loopback address; 0 for any free port.

    Attributes:
        url: The page's address, with its secret token.
    """

    def __init__(self, tool: Tool, sources: Sequence[Source], port: int = 0) -> None:
        listener = _listen(port)
        self._name = tool.name
        self._catalogue = Catalogue(tool, sources)
        self._gate = Gate(make_app(self._catalogue))
        self._origin = f"http://{_LOOPBACK}:{listener.getsockname()[1]}"
        self.url = f"{self._origin}/{self._gate.token}/"
        config = uvicorn.Config(
            self._gate,
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(
            target=self._server.run, args=([listener],), name="viewer server", daemon=True
        )
        self._thread.start()

    def open_browser(self) -> None:
        """Open the page in the user's browser, if there is one."""
        address = f"{self._origin}/{self._gate.ticket}"
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    def wait(self) -> None:
        """Serve until Ctrl+C, then stop."""
        with self, contextlib.suppress(KeyboardInterrupt):
            while self._thread.is_alive():
                self._thread.join(0.5)  # on Windows, Ctrl+C does not end an endless wait

    def close(self) -> None:
        """Stop serving. Every label is saved already."""
        self._server.should_exit = True
        self._thread.join()
        self._catalogue.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<{self._name} viewer at {self.url}>"

    def _repr_html_(self) -> str:
        return (
            f'<iframe src="{self.url}" title="{html.escape(self._name)} viewer" '
            'style="width: 100%; height: 720px; border: 0"></iframe>'
        )


def show(
    tool: Tool,
    sources: Sequence[Source],
    *,
    port: int = 0,
    browser: bool | None = None,
    block: bool | None = None,
) -> Viewer:
    """Start a viewer and print its address.

    Args:
        tool: Whose layers to add.
        sources: What to show.
        port: Where to listen; 0 for any free port.
        browser: Whether to open the browser; by default yes, except in a notebook.
        block: Whether to serve until Ctrl+C; by default yes, except in a notebook or at a prompt.
    """
    viewer = Viewer(tool, sources, port)
    in_notebook = "ipykernel" in sys.modules
    if browser is None:
        browser = not in_notebook
    if block is None:
        block = not (in_notebook or hasattr(sys, "ps1"))
    print(viewer.url, flush=True)
    if browser:
        viewer.open_browser()
    if block:
        print("Press Ctrl+C to stop. Labels are saved as you make them.", file=sys.stderr)
        viewer.wait()
    return viewer


def _listen(port: int) -> socket.socket:
    if not 0 <= port <= _HIGHEST_PORT:
        raise InputError(f"port (--port) must be from 0 to {_HIGHEST_PORT}; got {port}")
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise InputError(f"cannot listen on port {port}: {reason}; choose another") from error
    # Connections inherit this. Without it, a short reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
