"""Whole processes, with their start-up and peak memory."""

import os
from pathlib import Path

import numpy as np
from clocks import process
from inputs import (
    SEED,
    holter,
    signal,
    twelve_leads,
    write_cohort,
    write_polysomnogram,
    write_wfdb,
)

SMALL_JOBS = """\
python -c __import__('neurokit2')
biosqi --help
biosqi score holter.hea -o scores.csv
biosqi segments holter.hea -o segments.csv
biosqi mask holter.hea -o mask.npy
biosqi report holter.hea -o quality.html
biosqi score cohort -o scores.csv
biosqi fit labels.csv -o model.json
biosqi evaluate labels.csv
ecgen-eval --help
ecgen-eval features cohort/0/s0.hea
ecgen-eval features cohort -o features.csv
ecgen-eval features cohort --annotations cohort -o features.csv
ecgen-eval validate cohort --annotator wave
ecgen-eval rhythm holter.hea -o rhythm.csv
ecgen-eval rhythm holter.hea -o holter.html
ecgen-eval plot cohort/0/s0.hea -o paper.pdf
ecgen-eval compare cohort fake.npz -o comparison.html
ecgen-eval compare cohort/0 fake.npz --paired
"""


def small():
    write_wfdb("holter", signal("ecg", 1800, 360, 2, damaged=True), 360)
    write_cohort("cohort", 300)
    np.savez("fake.npz", data=twelve_leads(100, 500, SEED + 500), fs=500)
    labels = [f"holter,I,{t},{t + 60},{int(t % 120 > 0)}" for t in range(0, 1800, 60)]
    Path("labels.csv").write_text("\n".join(["file,channel,start,stop,label", *labels]))
    for line in SMALL_JOBS.splitlines():
        yield min(process(line) for _ in range(2))


def first_run():
    """With no compiled code yet, as after an install."""
    write_wfdb("r", twelve_leads(1)[0], 500)
    for k, line in enumerate(["biosqi score r.hea", "ecgen-eval features r.hea"]):
        yield process(line, env=os.environ | {"NUMBA_CACHE_DIR": f"cache{k}"})


def long_recordings():
    for days in (1, 10, 14):
        write_wfdb(f"{days}d", holter(120), 360, repeats=720 * days)
    write_polysomnogram("night.edf", hours=8)
    yield process("biosqi segments night.edf -o night.csv")
    yield process("biosqi segments 1d.hea -o segments.csv")
    yield process("biosqi segments 10d.hea -o segments.csv")
    yield process("ecgen-eval features 1d.hea -o features.csv")
    yield process("ecgen-eval rhythm 1d.hea -o holter.html")
    yield process("ecgen-eval rhythm 10d.hea -o rhythm.csv")
    yield process("ecgen-eval rhythm 14d.hea -o holter.html")


def many_files():
    write_cohort("10000", 10_000)
    yield process("ecgen-eval features 10000 -o features.csv")
    yield process("ecgen-eval rhythm 10000 -o rhythm.csv")
    yield process("biosqi score 10000 -o scores.csv")


def large_comparison():
    """Each of 20,000 recordings is one of 500 hearts at a gain and a shift, with noise."""
    rng = np.random.default_rng(SEED)
    for k, name in enumerate(("real", "synthetic", "train")):
        hearts = twelve_leads(500, 500, SEED + 1000 * k)
        noise = rng.normal(0, 0.01, hearts.shape)
        stored = np.lib.format.open_memmap(f"{name}.npy", "w+", np.float16, (20_000, 12, 5000))
        for start in range(0, 20_000, 500):
            shifted = np.roll(hearts, start // 20, axis=2)
            stored[start : start + 500] = rng.uniform(0.9, 1.1) * shifted + noise
        stored.flush()
    yield process("ecgen-eval compare real.npy synthetic.npy --train train.npy --fs 500 -o c.html")
