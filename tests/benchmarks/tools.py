"""Inputs and clocks for the benchmarks."""

import statistics
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import psutil

from biocore.leads import STANDARD_LEADS
from biocore.simulation import (
    add_artifact,
    simulate_ecg,
    simulate_eeg,
    simulate_ppg,
    simulate_respiration,
)

SEED = 9000


def timed(work):
    """The median seconds of several calls, after one to warm up."""
    work()
    times = []
    while len(times) < 3 or (sum(times) < 0.5 and len(times) < 200):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def against(case, ours, name, peer, scale=1):
    """A row with the ratio to a peer, which does 1 / `scale` of the job."""
    seconds = timed(ours)
    return case, seconds, f"{scale * timed(peer) / seconds:.3g} x {name}"


def process(line, **options):
    """Run a command; return its seconds, and the peak of the resident memory of it and its workers together."""
    program, *arguments = line.split()
    start, peak = time.perf_counter(), 0
    child = subprocess.Popen(
        [Path(sys.executable).with_name(program), *arguments], stdout=subprocess.DEVNULL, **options
    )
    parent = psutil.Process(child.pid)
    while child.poll() is None:
        with suppress(psutil.Error):
            peak = max(
                peak, sum(member.memory_info().rss for member in [parent, *parent.children()])
            )
        time.sleep(0.01 if time.perf_counter() < start + 3 else 0.1)
    assert child.returncode == 0, line
    return time.perf_counter() - start, f"{peak / 1e6:.0f} MB"


def signal(kind, seconds, rate, channels=1, noisy=False):
    """(channels, samples): up to two simulated minutes, repeated."""
    length, rows = min(seconds, 120), []
    for seed in range(SEED, SEED + min(channels, 4)):
        if kind == "ecg":
            row = simulate_ecg(
                length, rate, leads=["II"], rhythm="ectopic", variety=0.5, seed=seed
            ).recording.data[0]
        else:
            simulate = {"eeg": simulate_eeg, "resp": simulate_respiration}.get(kind, simulate_ppg)
            row = simulate(length, rate, variety=0.5, seed=seed).data[0]
        for k, artifact in enumerate(
            ["motion", "muscle_noise", "clipping", "flat_line", "missing_data"] * noisy
        ):
            row = add_artifact(row, rate, artifact, start=22 * k, stop=22 * k + 17, seed=seed)
        rows.append(np.resize(row, round(seconds * rate)))
    return np.array(rows)[np.arange(channels) % len(rows)]


@cache
def twelve_leads(count, rate=500, seed=SEED):
    """(count, 12, ten seconds) of varied hearts."""
    rates = np.random.default_rng(seed).uniform(50, 100, count)
    return np.array(
        [
            simulate_ecg(
                10, rate, heart_rate=bpm, variety=1, noise_mv=0.01, seed=seed + k
            ).recording.data
            for k, bpm in enumerate(rates)
        ]
    )


def write_wfdb(name, data, rate, repeats=1):
    """Write (leads, samples) in mV, `repeats` times over."""
    counts = np.nan_to_num(1000 * data.T, nan=-32768).astype("<i2").tobytes()
    with Path(f"{name}.dat").open("wb") as file:
        file.writelines([counts] * repeats)
    lines = [
        f"{Path(name).name}.dat 16 1000/mV 16 0 0 0 0 {lead}\n"
        for lead in STANDARD_LEADS[: len(data)]
    ]
    Path(f"{name}.hea").write_text(
        f"{Path(name).name} {len(data)} {rate} {repeats * data.shape[1]}\n" + "".join(lines)
    )
