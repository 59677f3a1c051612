import gc
import importlib
import shutil
import signal
import subprocess
import sys
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import wfdb
from hypothesis import settings

from biocore import RecordingWarning

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("no real recordings in ../shared/data")
    return folder


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(here, capsys, monkeypatch):
    """Run a command line in this process, checking its exit status."""

    def run(line, *more, status=0):
        program, *arguments = [*line.split(), *map(str, more)]
        monkeypatch.setattr(sys, "argv", [program, *arguments])
        with (
            warnings.catch_warnings(action="always", category=RecordingWarning),
            pytest.raises(SystemExit) as ended,
        ):
            importlib.import_module(f"{program.replace('-', '_')}.cli").main()
        gc.unfreeze()
        out, err = capsys.readouterr()
        ran = Ran(
            ended.value.code or 0,
            out,
            "".join(x for x in err.splitlines(True) if "compiling" not in x),
        )
        assert ran.status == status, ran
        return ran

    return run


@pytest.fixture
def refused(run, here):
    """Check that a command line exits with 2 and one line, and writes nothing; return the line."""

    def refused(line, *more):
        before = set(here.rglob("*"))
        ran = run(line, *more, status=2)
        assert ran.err.startswith("error: ")
        assert ran.err.count("\n") == 1
        assert set(here.rglob("*")) == before
        return ran.err

    return refused


@pytest.fixture(scope="session")
def python():
    """Run code in a new interpreter and return what it prints."""

    def python(code, **options):
        done = subprocess.run(
            [sys.executable, "-c", code], capture_output=True, text=True, timeout=300, **options
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return python


@pytest.fixture(scope="session")
def write_wfdb():
    """Write (channels, samples) as a 16-bit record in steps of a thousandth of the unit."""

    def write(path, data, rate, names, unit="mV", extra=""):
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        counts = np.where(np.isnan(data), -32768, np.rint(1000 * np.asarray(data))).astype("<i2")
        counts.T.tofile(path.with_suffix(".dat"))
        signals = "".join(
            f"{path.stem}.dat 16 1000{unit and '/'}{unit} 16 0 0 0 0 {name}\n" for name in names
        )
        path.with_suffix(".hea").write_text(
            f"{path.stem} {len(names)} {rate} {counts.shape[1]} {extra}\n{signals}"
        )
        assert wfdb.read_header(path.with_suffix(".hea")).n_frames == counts.shape[1]
        return path.with_suffix(".hea")

    return write


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium. Playwright holds an event loop, so it does not outlast a module."""
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=["--disable-gpu"]) as browser,
    ):
        yield browser


@pytest.fixture
def open_page(browser):
    """Open a file or a viewer's address; fail if the page raises, alerts or asks anyone else."""
    problems = []
    pages = []

    def open_page(address, script="", width=1300, **options):
        is_file = not str(address).startswith("http://")
        url = Path(address).absolute().as_uri() if is_file else address
        own = "file:" if is_file else url.partition("#")[0]
        size = {"width": width, "height": 900}
        page = browser.new_page(viewport=size, offline=is_file, **options)
        pages.append(page)
        page.on("pageerror", problems.append)
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda asked: asked.url.startswith(own) or problems.append(asked.url))
        page.add_init_script(script)
        page.goto(url)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not problems
