"""Whole processes, with their start-up and peak memory."""

import os
from pathlib import Path

import numpy as np
from tools import SEED, process, signal, twelve_leads, write_wfdb


def write_cohort(folder, count, rate):
    """`count` headers over 100 signal files."""
    for part in range(-(-count // 1000)):
        Path(folder, str(part)).mkdir(parents=True)
        for k, data in enumerate(twelve_leads(100, rate)):
            write_wfdb(name := f"{folder}/{part}/s{k}", data, rate)
            header = Path(f"{name}.hea").read_text()
            for copy in range(1, min(count, 1000) // 100):
                Path(f"{name}_{copy}.hea").write_text(header)
                os.link(f"{name}.dat", f"{name}_{copy}.dat")


def small():
    write_wfdb("holter", signal("ecg", 1800, 360, 2, noisy=True), 360)
    write_cohort("cohort", 300, 500)
    np.savez("fake.npz", data=twelve_leads(100, 500, SEED + 500), fs=500)
    intervals = "".join(f"holter,I,{t},{t + 60},{int(t % 120 > 0)}\n" for t in range(0, 1800, 60))
    Path("labels.csv").write_text(f"file,channel,start,stop,label\n{intervals}")
    for line in [
        "python -c __import__('neurokit2')",
        "biosqi --help",
        *(
            f"biosqi {verb} holter.hea -o out.{suffix}"
            for verb, suffix in (
                ("score", "csv"),
                ("score", "json"),
                ("segments", "csv"),
                ("mask", "npy"),
                ("report", "html"),
            )
        ),
        "biosqi info holter.hea",
        "biosqi score cohort -o out.csv",
        "biosqi fit labels.csv -o model.json",
        "biosqi evaluate labels.csv",
        "biosqi demo",
        "ecgen-eval --help",
        "ecgen-eval features cohort/0/s0.hea",
        "ecgen-eval features holter.hea -o out.csv --beats beats.csv",
        "ecgen-eval features cohort -o out.csv",
        "ecgen-eval features cohort --annotations cohort -o out.csv",
        "ecgen-eval validate cohort --annotator wave",
        "ecgen-eval plot cohort/0/s0.hea -o out.png",
        "ecgen-eval compare cohort fake.npz -o out.html",
        "ecgen-eval demo",
    ]:
        yield line, *min(process(line) for _ in range(3))


def first_run():
    """With no compiled code yet, as after an install."""
    write_wfdb("r", twelve_leads(1)[0], 500)
    for k, line in enumerate(
        ["biosqi score r.hea", "biosqi demo", "ecgen-eval features r.hea", "ecgen-eval demo"]
    ):
        yield line, *process(line, env=os.environ | {"NUMBA_CACHE_DIR": f"cache{k}"})


def long_recordings():
    for hours in (24, 240):
        write_wfdb(f"{hours}h", signal("ecg", 120, 360, 2), 360, repeats=30 * hours)
        for line in ("biosqi score {} -o out.csv", "ecgen-eval features {} -o out.csv"):
            yield line.format(f"{hours}h.hea"), *process(line.format(f"{hours}h.hea"))


def many_files():
    write_cohort("100000", 100_000, 500)
    for line in ("ecgen-eval features 100000 -o out.parquet", "biosqi score 100000 -o out.parquet"):
        yield line, *process(line)


def large_comparison():
    """Each of 20,000 recordings is one of 500 hearts at a gain and a shift, with noise."""
    rng = np.random.default_rng(SEED)
    for k, name in enumerate(("real", "synthetic", "train")):
        hearts, out = (
            twelve_leads(500, 500, SEED + 1000 * k),
            np.lib.format.open_memmap(f"{name}.npy", "w+", np.float16, (20_000, 12, 5000)),
        )
        noise = rng.normal(0, 0.01, hearts.shape)
        for start in range(0, 20_000, 500):
            out[start : start + 500] = (
                rng.uniform(0.9, 1.1) * np.roll(hearts, start // 20, axis=2) + noise
            )
        del out
    line = "ecgen-eval compare real.npy synthetic.npy --train train.npy --fs 500 -o out.html"
    yield "compare, 20,000 each of real, synthetic and training", *process(line)
