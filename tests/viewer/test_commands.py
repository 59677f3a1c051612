"""The `view` commands as processes, and `view` in a notebook."""

import itertools
import json
import os
import signal
import socket
import sys
import threading
import time
import types
import webbrowser
from http.client import HTTPException
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
import wfdb

import biosqi
from biosqi.learning.labels import read_labels

fetch = build_opener(ProxyHandler({})).open


def ask(url, question, **query):
    with fetch(f"{url}api/{question}", json.dumps(query).encode()) as response:
        return json.load(response)


def edit_until_killed(process, url, file, change_number):
    """Send one change after another, kill the server in their midst, and count those confirmed."""
    while ask(url, "status", file=file)["isWaiting"]:
        time.sleep(0.05)
    for n_confirmed in itertools.count():
        if n_confirmed == 5:
            threading.Timer(0.03, process.kill).start()
        try:
            ask(url, "edit", file=file, change=change_number(n_confirmed))
        except OSError, HTTPException:
            break
    assert process.wait() == -signal.SIGKILL
    assert n_confirmed >= 5
    return n_confirmed


def test_a_kill_during_labelling_loses_no_saved_label(command, night):
    def label(number):
        return {"start": number / 10, "stop": (number + 1) / 10, "channels": [0], "label": "usable"}

    n_confirmed = edit_until_killed(*command("biosqi", night, "--no-browser"), night, label)
    stops = read_labels(Path("biosqi-labels.csv")).stop.tolist()
    assert len(stops) in (n_confirmed, n_confirmed + 1)
    assert stops == [(number + 1) / 10 for number in range(len(stops))]


def test_a_kill_during_correcting_loses_no_saved_beat(command, night):
    def add(number):
        return {"samples": [number], "classes": [4], "shapes": [-1]}

    n_confirmed = edit_until_killed(*command("ecgen_eval", night, "--no-browser"), night, add)
    marks = wfdb.read_annotations(Path("ecgen-eval-labels/night.beats").absolute())
    assert marks.sample[:n_confirmed].tolist() == list(range(n_confirmed))
    assert marks.sample[-1] > 118 * 250


def test_the_command_opens_the_browser_on_its_port_and_ends_on_ctrl_c(command, night, here):
    browser = here / "browser"
    browser.write_text('#!/bin/sh\necho "$1" > draft && mv draft opened\n')
    browser.chmod(0o755)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment = os.environ | {"BROWSER": str(browser)}
    process, url = command("biosqi", night, "--port", str(port), env=environment)
    assert url.startswith(f"http://127.0.0.1:{port}/")
    deadline = time.monotonic() + 30
    while not (here / "opened").exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    with fetch((here / "opened").read_text().strip()) as response:
        assert response.url == url
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0


@pytest.mark.parametrize("tool", ["biosqi", "ecgen-eval"])
def test_bad_options_are_refused_before_anything_starts(refused, night, tool):
    assert "absent.edf" in refused(f"{tool} view absent.edf")
    assert "species" in refused(f"{tool} view {night} --species fish")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in refused(f"{tool} view {night} --port", taken.getsockname()[1])
    assert "night.dat" in refused(f"{tool} view {night} --labels night.dat")


def test_a_notebook_shows_the_page_inline(night, monkeypatch, browser, here):
    monkeypatch.setitem(sys.modules, "ipykernel", types.ModuleType("ipykernel"))
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    with biosqi.view(biosqi.read_recording(night)) as viewer, browser.new_page() as page:
        (here / "notebook.html").write_text(viewer._repr_html_())
        page.goto((here / "notebook.html").as_uri())
        page.frame_locator("iframe").locator("#threshold").wait_for()
    assert not opened
