"""Simulated inputs, from seeds that no model or threshold has seen."""

import os
from functools import cache
from pathlib import Path

import edfio
import numpy as np

from biocore.leads import STANDARD_LEADS
from biocore.simulation import (
    add_artifact,
    simulate_ecg,
    simulate_eeg,
    simulate_ppg,
    simulate_respiration,
)

SEED = 9000
SIMULATED_SECONDS = 120
DAMAGE = ["motion", "muscle_noise", "clipping", "flat_line", "missing_data"]
# A polysomnogram's channels: name, kind of signal, rate and unit.
NIGHT = [
    *((f"EEG {site}", "eeg", 256, "uV") for site in ("F3", "F4", "C3", "C4", "O1", "O2")),
    *((name, "eeg", 256, "uV") for name in ("EOG left", "EOG right", "EMG chin")),
    ("ECG", "ecg", 256, "mV"),
    ("Pleth", "ppg", 64, ""),
    *((name, "resp", 32, "") for name in ("Airflow", "Thorax", "Abdomen")),
]


def one_channel(kind, seconds, rate, seed):
    if kind == "ecg":
        ecg = simulate_ecg(seconds, rate, leads=["II"], rhythm="ectopic", variety=0.5, seed=seed)
        return ecg.recording.data[0]
    simulate = {"eeg": simulate_eeg, "resp": simulate_respiration}.get(kind, simulate_ppg)
    return simulate(seconds, rate, variety=0.5, seed=seed).data[0]


def signal(kind, seconds, rate, channels=1, damaged=False):
    """(channels, samples): up to two simulated minutes, repeated."""
    rows = []
    for seed in range(SEED, SEED + channels):
        row = one_channel(kind, min(seconds, SIMULATED_SECONDS), rate, seed)
        for k, artifact in enumerate(DAMAGE if damaged else []):
            row = add_artifact(row, rate, artifact, start=22 * k, stop=22 * k + 17, seed=seed)
        rows.append(np.resize(row, round(seconds * rate)))
    return np.array(rows)


def holter(seconds, rate=360):
    """Two leads of one heart with ectopic beats: two simulated minutes, repeated."""
    ecg = simulate_ecg(
        SIMULATED_SECONDS, rate, leads=["II", "V1"], rhythm="ectopic", variety=0.5, seed=SEED
    )
    return np.tile(ecg.recording.data, seconds // SIMULATED_SECONDS)


@cache
def twelve_leads(count, rate=500, seed=SEED):
    """(count, 12, ten seconds) of varied hearts."""
    heart_rates = np.random.default_rng(seed).uniform(50, 100, count)
    hearts = [
        simulate_ecg(10, rate, heart_rate=bpm, variety=1, noise_mv=0.01, seed=seed + k)
        for k, bpm in enumerate(heart_rates)
    ]
    return np.array([heart.recording.data for heart in hearts])


def write_wfdb(name, data, rate, repeats=1):
    """Write (leads, samples) in mV, `repeats` times over."""
    counts = np.nan_to_num(1000 * data.T, nan=-32768).astype("<i2").tobytes()
    with Path(f"{name}.dat").open("wb") as file:
        file.writelines([counts] * repeats)
    record = Path(name).name
    lines = [f"{record} {len(data)} {rate} {repeats * data.shape[1]}"]
    lines += [f"{record}.dat 16 1000/mV 16 0 0 0 0 {lead}" for lead in STANDARD_LEADS[: len(data)]]
    Path(f"{name}.hea").write_text("\n".join(lines) + "\n")


def write_cohort(folder, count):
    """`count` twelve-lead records, whose signal files are links to a hundred."""
    for part in range(count // 100):
        Path(folder, str(part)).mkdir(parents=True)
        for k, data in enumerate(twelve_leads(100)):
            name = f"{folder}/{part}/s{k}"
            if part == 0:
                write_wfdb(name, data, 500)
            else:
                os.link(f"{folder}/0/s{k}.dat", f"{name}.dat")
                Path(f"{name}.hea").write_text(Path(f"{folder}/0/s{k}.hea").read_text())


def write_polysomnogram(path, hours):
    channels = []
    for seed, (name, kind, rate, unit) in enumerate(NIGHT, SEED):
        samples = np.resize(one_channel(kind, SIMULATED_SECONDS, rate, seed), hours * 3600 * rate)
        channels.append(edfio.EdfSignal(samples, rate, label=name, physical_dimension=unit))
    edfio.Edf(channels).write(path)
