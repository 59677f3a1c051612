"""Driving the real page in a browser. These tests need both tools."""

import base64
import subprocess
import sys
from contextlib import ExitStack
from urllib.parse import parse_qsl, urlencode, urlsplit

import numpy as np
import pytest

from biocore.simulation import add_artifact, simulate_ecg, simulate_ppg

# Keeps the words last drawn on each canvas, since a canvas has no text to ask for.
_SPY = """
const { getContext } = HTMLCanvasElement.prototype;
HTMLCanvasElement.prototype.getContext = function (kind) {
  this.words = [];
  this.pen = getContext.call(this, kind);
  return this.pen;
};
const { fillText } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
  this.canvas.words.push(text);
  fillText.call(this, text, ...place);
};
"""
_PIXELS = "c => new Uint8Array(c.pen.getImageData(0, 0, c.width, c.height).data).toBase64()"
_IS_SETTLED = """() => document.querySelector("#signal")
  && !document.querySelector("[aria-busy=true]")
  && document.querySelector("#saved").textContent !== "Saving…" """
LEFT_MARGIN = 56  # for short names of channels
RIGHT_MARGIN = 10


class Screen:
    """The page of one recording, as its user sees it."""

    def __init__(self, page):
        self.page = page
        self.settle()

    def settle(self):
        self.page.wait_for_function(_IS_SETTLED)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def step(self, key):
        """Press a key that first asks the server where to go."""
        with self.page.expect_response("**/api/finding") as answer:
            self.page.keyboard.press(key)
        answer.value.finished()
        self.address()

    def address(self):
        self.page.wait_for_timeout(150)  # the address follows the view after a moment
        self.settle()
        return dict(parse_qsl(urlsplit(self.page.evaluate("location.href")).fragment))

    def stretch(self):
        address = self.address()
        return float(address["start"]), float(address["span"])

    def words(self, canvas="#signal"):
        return self.page.eval_on_selector(canvas, "canvas => canvas.words")

    def pixels(self, canvas="#signal"):
        """The plot without its side margins, as (rows, columns, RGBA)."""
        width = self.page.eval_on_selector(canvas, "canvas => canvas.width")
        data = base64.b64decode(self.page.eval_on_selector(canvas, _PIXELS))
        return np.frombuffer(data, np.uint8).reshape(-1, width, 4)[:, LEFT_MARGIN:-RIGHT_MARGIN]

    def at(self, across, down, canvas="#signal"):
        """The place on the page at these shares of the plot's width and the canvas's height."""
        box = self.page.locator(canvas).bounding_box()
        width = box["width"] - LEFT_MARGIN - RIGHT_MARGIN
        return box["x"] + LEFT_MARGIN + across * width, box["y"] + down * box["height"]

    def click(self, *place):
        self.page.mouse.click(*self.at(*place))
        self.settle()

    def drag(self, start, stop):
        self.page.mouse.move(*self.at(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.at(*stop), steps=2)
        self.page.mouse.up()
        self.settle()


@pytest.fixture
def serve(here, capsys):
    """Start a tool's viewer on some source, and return its address."""
    with ExitStack() as viewers:

        def serve(tool, source, **options):
            viewer = tool.view(source, browser=False, block=False, **options)
            return viewers.enter_context(viewer).url

        yield serve


@pytest.fixture
def look(open_page):
    """Open a viewer's page on a view, and wait until all of it is drawn."""

    def look(url, browser_options=None, **view):
        address = f"{url}#{urlencode(view)}" if view else url
        return Screen(open_page(address, _SPY, **browser_options or {}))

    return look


@pytest.fixture
def command(here):
    """Start `TOOL view ...` as a process of its own; return it and the address that it prints."""
    processes = []

    def command(package, *arguments, **options):
        line = [sys.executable, "-c", f"from {package}.cli import main; main()", "view", *arguments]
        process = subprocess.Popen(line, stdout=subprocess.PIPE, text=True, **options)
        processes.append(process)
        return process, process.stdout.readline().strip()

    yield command
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def night(here, write_wfdb):
    """Two minutes from 23:59:30. The ECG is noisy at 20-40 s, and the pulse flat at 70-85 s."""
    ecg = simulate_ecg(120, 250, leads=["II"]).recording.data[0]
    pulse = simulate_ppg(120, 250).data[0]
    data = [
        add_artifact(ecg, 250, "muscle_noise", strength=6, start=20, stop=40),
        add_artifact(pulse, 250, "flat_line", start=70, stop=85),
    ]
    return write_wfdb("night", data, 250, ["II", "PPG"], extra="23:59:30 06/05/2024").name
