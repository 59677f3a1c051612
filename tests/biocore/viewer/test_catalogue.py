import gc
import threading
import time
import weakref
from contextlib import closing

from biocore import InputError, Recording, progress
from biocore.viewer.catalogue import Catalogue
from biocore.viewer.sources import Source
from biocore.viewer.tool import Tool


class NoLayers:
    def row(self):
        return {}


def start(analyse, names):
    sources = [Source(name, None, lambda: [Recording([0.0], 100)]) for name in names]
    catalogue = Catalogue(Tool("plain", "biocore.viewer", (), analyse), sources)
    catalogue.hurry()
    return closing(catalogue)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_a_long_analysis_gives_way_to_the_file_on_screen_and_to_closing():
    began = threading.Event()

    def analyse(source, parts):
        while source.name == "endless":
            began.set()
            progress.report("scoring", 1, 2)
            time.sleep(0.005)
        return NoLayers()

    with start(analyse, ["endless", "other", "wanted"]) as catalogue:
        assert began.wait(30)
        wanted = catalogue.open(2)
        catalogue.hurry(wanted)
        wait_until(lambda: wanted.layers)
    assert [row["status"] for row in catalogue.rows] == ["waiting", "waiting", "done"]


def test_failures_are_listed_and_only_rows_are_kept(caplog):
    alive = weakref.WeakSet()

    def analyse(source, parts):
        if source.name == "bad":
            raise InputError("bad: it is empty")
        if source.name == "bug":
            raise KeyError("oops")
        layers = NoLayers()
        alive.add(layers)
        return layers

    with start(analyse, ["bad", "bug", *"abcdef"]) as catalogue:
        wait_until(lambda: catalogue.rows[-1]["status"] == "done")
    gc.collect()
    assert not alive
    notes = [row.get("note") for row in catalogue.rows[:3]]
    assert notes == ["it is empty", "a bug in plain: KeyError: 'oops'", None]
    assert "Traceback" in caplog.text
