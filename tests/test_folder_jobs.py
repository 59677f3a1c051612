"""The runner that both tools share, with real processes, signals and a real Dask cluster."""

import os
import pty
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster

import biosqi.cohort
import ecgen_eval
from biocore.simulation import simulate_ecg

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="these use Linux's signals and limits"
)
COMMANDS = ["biosqi score", "ecgen-eval features"]
N_FILES = 64 * 25  # enough for the commands to start worker processes


@pytest.fixture(scope="module")
def cohort(tmp_path_factory, write_wfdb):
    """Many headers over a few signal files."""
    folder = tmp_path_factory.mktemp("cohort")
    headers = [
        write_wfdb(
            folder / f"s{k}",
            simulate_ecg(5, 100, leads=["II"], variety=1, seed=k).recording.data,
            100,
            ["II"],
        )
        for k in range(7)
    ]
    for k in range(N_FILES - 7):
        shutil.copy(headers[k % 7], folder / f"r{k}.hea")
    return folder


def start(line, **options):
    program, *arguments = line.split()
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.Popen([Path(sys.executable).with_name(program), *arguments], **options)


@pytest.fixture(scope="module", params=COMMANDS)
def job(request, cohort, tmp_path_factory):
    """A command line, and what it writes on one core with nothing going wrong."""
    line, output = f"{request.param} {cohort}", tmp_path_factory.mktemp("expected") / "out.csv"
    process = start(f"{line} --jobs 1 -o {output}")
    noise = [text for text in process.communicate()[1].splitlines() if "compiling" not in text]
    assert (process.returncode, noise) == (0, [])  # no progress bar in a pipe
    return f"{line} -o out.csv", output.read_bytes()


def finished_tasks():
    return {path: path.stat().st_mtime_ns for path in Path("out.csv.partial").glob("[!.]*.npz")}


def wait_for_some_tasks(process):
    while len(finished_tasks()) < 3:
        assert process.poll() is None, process.communicate()
        time.sleep(0.005)


def workers(process):
    return [
        child
        for child in psutil.Process(process.pid).children()
        if "spawn_main" in " ".join(child.cmdline())
    ]


@pytest.mark.parametrize("accident", ["interrupt", "kill", "lost worker"])
def test_resume_finishes_with_the_same_output(job, run, here, accident):
    line, expected = job
    wait_for_some_tasks(process := start(f"{line} --jobs 2"))
    own = workers(process)
    if accident == "lost worker":
        own[0].kill()
    else:
        process.send_signal(signal.SIGINT if accident == "interrupt" else signal.SIGKILL)
    _, errors = process.communicate(timeout=60)  # waits for the workers to let go of the pipe too
    assert process.returncode == {"interrupt": 130, "kill": -9, "lost worker": 1}[accident]
    assert "Traceback" not in errors
    assert not Path("out.csv").exists()

    assert "the settings changed" in run(f"{line} --resume --fs 100", status=2).err
    assert len(finished_tasks()) >= 3
    run(f"{line} --resume")
    assert Path("out.csv").read_bytes() == expected
    assert [path.name for path in here.iterdir()] == ["out.csv"]


def test_resume_redoes_only_what_is_missing_or_changed(cohort, run, monkeypatch):
    line, scored, open_recordings = (
        f"biosqi score {cohort}/r1??.hea {cohort}/r2??.hea -o out.csv --jobs 1",
        [],
        biosqi.cohort.open_recordings,
    )

    def counted(path, **options):
        scored.append(Path(path).stem)
        if len(scored) == 150:
            raise KeyboardInterrupt
        return open_recordings(path, **options)

    monkeypatch.setattr("biosqi.cohort.open_recordings", counted)
    run(line, status=130)
    with monkeypatch.context() as upgraded:  # another release may have other weights
        upgraded.setattr("biocore.jobs.checkpoint.__version__", "99.0.0")
        assert "changed (release)" in run(f"{line} --resume", status=2).err
    os.utime(cohort / "r170.hea")
    run(f"{line} --resume")
    assert scored[150:] == [f"r{k}" for k in range(164, 300)]


def test_a_full_disk_gives_one_line_and_leaves_earlier_output(job, here):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000,) * 2)

    Path("out.csv").write_text("earlier")
    process = start(f"{job[0]} --force", preexec_fn=no_room)
    assert (process.communicate()[1], process.returncode) == ("error: out.csv: File too large\n", 2)
    assert Path("out.csv").read_text() == "earlier"
    assert {path.name for path in here.iterdir()} == {"out.csv", "out.csv.partial"}


def test_a_terminal_gets_a_progress_bar(job, here):
    ours, theirs = pty.openpty()
    process = start(
        f"{job[0]} --jobs 1",
        stderr=theirs,
        stdout=subprocess.DEVNULL,
        env=os.environ | {"TERM": "xterm"},
    )
    os.close(theirs)
    shown = b""
    with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):  # ends the reading
        while True:
            shown += terminal.read(4096)
    assert process.wait() == 0
    assert b"files" in shown
    assert b"%" in shown


@pytest.fixture(scope="module")
def cluster():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster


def test_dask_gives_the_single_machine_result_even_if_a_worker_dies(job, cluster, here):
    wait_for_some_tasks(process := start(f"{job[0]} --scheduler {cluster.scheduler_address}"))
    os.kill(cluster.workers[0].pid, signal.SIGKILL)
    messages = process.communicate(timeout=200)[1].splitlines()
    assert process.returncode == 0
    assert all("rescheduling" in line for line in messages)  # Dask's, if a result died too
    assert Path("out.csv").read_bytes() == job[1]


def test_an_executor_from_python(cohort, cluster):
    paths = f"{cohort}/r1??.hea"
    with Client(cluster) as client:
        pd.testing.assert_frame_equal(
            biosqi.score_files(paths, executor=client.get_executor())[0],
            biosqi.score_files(paths)[0],
        )
        pd.testing.assert_frame_equal(
            ecgen_eval.extract_files(paths, executor=client.get_executor()),
            ecgen_eval.extract_files(paths),
        )
