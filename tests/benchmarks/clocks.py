"""Timing a call or a whole process."""

import statistics
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil


class Row(NamedTuple):
    case: str
    seconds: float
    remark: str = ""


def timed(work):
    """The median seconds of several calls, after one to warm up."""
    work()
    times = []
    while len(times) < 3 or (sum(times) < 0.5 and len(times) < 200):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def against(case, ours, peer_name, peer, scale=1):
    """A row with the ratio to a peer, which does 1 / `scale` of the job."""
    seconds = timed(ours)
    return Row(case, seconds, f"{scale * timed(peer) / seconds:.3g} x {peer_name}")


def process(line, **options):
    """A row for a command, with the peak resident memory of it and its workers together."""
    program, *arguments = line.split()
    command = [Path(sys.executable).with_name(program), *arguments]
    start = time.perf_counter()
    child = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    peak = 0
    while child.poll() is None:
        with suppress(psutil.Error):
            family = [child, *child.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        is_young = time.perf_counter() < start + 3
        time.sleep(0.02 if is_young else 0.1)
    assert child.returncode == 0, line
    return Row(line, time.perf_counter() - start, f"{peak / 1e6:.0f} MB")
