"""The viewer as its user meets it: the real commands, and the real page in headless Chromium."""

import shutil
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
from inputs import holter, write_wfdb
from playwright.sync_api import sync_playwright

from biocore.simulation import add_artifact

RATE = 360
TOOLS = ("biosqi", "ecgen-eval")
CLOSE_MOVES = ["ArrowRight"] * 6 + ["+", "+", "-", "-", "End", "Home"]
WIDE_MOVES = ["-", "ArrowRight"] * 12 + ["+"] * 12  # out to a day, and in again

# Seconds from a key until the signal that it asked for has been drawn.
_TIME_A_KEY = """key => new Promise((resolve) => {
  const canvas = document.querySelector("#signal");
  const began = performance.now();
  new MutationObserver((_, observer) => {
    if (canvas.ariaBusy === "true") return;
    observer.disconnect();
    resolve((performance.now() - began) / 1000);
  }).observe(canvas, { attributeFilter: ["aria-busy"] });
  dispatchEvent(new KeyboardEvent("keydown", { key }));
})"""


def day():
    """24 hours of two leads: the first picture, moves during and after the analysis, an edit."""
    _write("day", days=1)
    for tool in TOOLS:
        with _viewer(tool, "day.hea") as (page, _, began):
            yield f"{tool} view, 24 h: the signal shows", time.perf_counter() - began, ""
            yield _moves(page, f"{tool} view: pan or zoom while it analyses", CLOSE_MOVES)
            _wait_for_verdicts(page)
            yield f"{tool} view, 24 h: the verdicts show", time.perf_counter() - began, ""
            yield _moves(page, f"{tool} view: pan or zoom, 10 s to 24 h", WIDE_MOVES)
            yield f"{tool} view: a label is saved", _label(page, tool), ""
            if tool == "biosqi":
                yield _moves(page, "biosqi view: the threshold moves the mask", [*"]][[[["])


def ten_days():
    """The most memory that the server holds, through analysis, every zoom, a filter and an edit."""
    _write("days", days=10)
    for tool in TOOLS:
        with _viewer(tool, "days.hea") as (page, server, began):
            _wait_for_verdicts(page)
            seconds = time.perf_counter() - began
            _label(page, tool)
            page.click("#filter-button")
            page.select_option("#highpass", "0.5")
            _moves(page, "", [*WIDE_MOVES[:12], "w", *("]" if tool == "biosqi" else "")])
            yield f"{tool} view, 10 days: the verdicts show", seconds, _peak_memory(server)


def _write(name, days):
    hour = holter(3600, RATE)
    hour[0] = add_artifact(hour[0], RATE, "muscle_noise", start=600, stop=900)
    write_wfdb(name, hour, RATE, repeats=24 * days)


@contextmanager
def _viewer(tool, file):
    """Yield the page once it shows the signal, the server, and when the command was given."""
    with sync_playwright() as playwright:
        program = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1600, "height": 900})
        page.set_default_timeout(3_600_000)
        began = time.perf_counter()
        line = [Path(sys.executable).with_name(tool), "view", file, "--no-browser"]
        with psutil.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                page.goto(server.stdout.readline().decode(), wait_until="commit")
                page.wait_for_function("() => document.querySelector('#signal[aria-busy=false]')")
                yield page, server, began
            finally:
                browser.close()
                server.kill()


def _wait_for_verdicts(page):
    page.wait_for_function("() => !document.querySelector('[aria-busy=true]')", polling=100)
    assert page.is_visible("#layers-panel"), page.inner_text("#analysis")


def _moves(page, case, keys):
    seconds = [page.evaluate(_TIME_A_KEY, key) for key in keys]
    return case, statistics.median(seconds), f"the slowest of {len(keys)}: {max(seconds):.3f} s"


def _label(page, tool):
    """Label a stretch, or relabel the commonest shape of beat; return the seconds to save it."""
    if tool == "biosqi":
        page.keyboard.press("x")
        page.mouse.move(400, 400)
        page.mouse.down()
        page.mouse.move(600, 400)
    else:
        page.locator(".shape").first.click()
    with page.expect_response("**/api/edit") as saving:
        page.mouse.up() if tool == "biosqi" else page.keyboard.press("s")
    saving.value.finished()
    assert saving.value.ok
    return saving.value.request.timing["responseEnd"] / 1000


def _peak_memory(server):
    status = Path(f"/proc/{server.pid}/status").read_text()  # Linux keeps the true peak
    kibibytes = int(status.partition("VmHWM:")[2].split()[0])
    return f"{kibibytes * 1024 / 1e6:.0f} MB"
