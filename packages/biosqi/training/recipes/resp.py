"""The respiration network: can the breaths be counted? An apnoea is a count of none."""

from collections.abc import Iterator
from pathlib import Path

import noises
import numpy as np
import pandas as pd
import physiology
from corpus import (
    Change,
    DataSet,
    Generator,
    Recipe,
    Source,
    log_uniform,
    pieces,
    train_clips,
    train_records,
)
from damage import Spoiler, Tolerance, pop

from biocore import read_wfdb
from biocore.simulation import simulate_respiration

_BREATHS = (0.1, 1.0)
_SECONDS = 70  # of a piece of a long record
_SLOWED = (1.5, 8)  # breathing's artifacts are those of a pulse, but slower


def recipe(folder: Path, rng: Generator) -> Recipe:
    """Read the data in `folder`."""
    apnoeas = [(0.22, physiology.shallow_breaths), (0.08, physiology.pause((6, 25)))]
    data_sets = {
        "bidmc": DataSet(
            30,
            "BIDMC (Pimentel et al. 2017; ODC-By): where its two annotators agree",
            list(_agreed_breaths(folder)),
            apnoeas,
        ),
        "sleep": DataSet(
            20,
            "MIT-BIH Polysomnographic Database (Ichimaru and Moody 1999; ODC-By)",
            list(_sleepers(folder)),
            [(0.15, physiology.shallow_breaths)],
            spoilt_share=0.4,
        ),
        "simulated": DataSet(25, "biocore.simulation", list(_simulated(False, rng)), apnoeas),
        "simulated_capnograms": DataSet(
            25,
            "biocore.simulation",
            list(_simulated(True, rng)),
            [(0.08, physiology.pause((6, 25)))],
            # A capnogram's plateau is the measurement, and is level enough to show any fault.
            damage=_damage(folder, 0.15),
        ),
    }
    return Recipe(
        data_sets=data_sets,
        damage=_damage(folder, 0.35),
        noise_credits={"nstdb": noises.NSTDB_CREDIT},
        rates=(1, 4, 10, 10, 25, 25, 25, 25, 25, 50, 128),
        n_examples=30_000,
        highpass=(0.01, 0.12),
        lowpass=(0.7, 8),
        speeds=(0.75, 1.35),
        most_harm=5.0,
        spacings=(1, 3, 9, 1),
        steps=3500,
    )


def _damage(folder: Path, tolerated: float) -> list[tuple[float, Change]]:
    """The ways to spoil breaths that bear noise of `tolerated` times their RMS."""
    spoiler = Spoiler(
        for_shape=[
            Tolerance(_BREATHS, _BREATHS, tolerated),
            Tolerance((1, np.inf), _BREATHS, 4.3 * tolerated),
            Tolerance((0, 0.05), _BREATHS, 3.6),
        ],
        beat_seconds=3.0,
    )
    jolts = noises.real(noises.electrode_noise(folder, "em"), (0.05, 0.3), speeds=(0.15, 0.8))
    wander = noises.simulated("baseline_wander", (8, 12))
    return [
        (25, spoiler.adding(noises.simulated("motion", _SLOWED), "motion", whole_share=0.35)),
        (12, spoiler.adding(jolts, "motion", whole_share=0.35)),
        (6, spoiler.adding(noises.simulated("motion"), "motion")),
        (7, spoiler.adding(noises.shifts(_SLOWED), "motion")),
        (16, spoiler.uncoupling),
        (6, spoiler.adding(noises.simulated("muscle_noise"), "muscle_noise", whole_share=0.6)),
        (5, spoiler.adding(wander, "baseline_wander", whole_share=1)),
        (5, spoiler.adding(noises.mains, "line_noise", whole_share=0.8)),
        (6, spoiler.adding_events(pop, "electrode_pop", (1, 25))),
        (8, spoiler.replacing(noises.coloured((0.02, 0.3), (0.9, 8)), whole_share=0.85)),
        (3, spoiler.replacing(noises.white)),
        (3, spoiler.clipping(0.72, 0.72)),
        (3, spoiler.dropping_out),
        (2, spoiler.stuttering),
    ]


def _agreed_breaths(folder: Path) -> Iterator[Source]:
    for path, subject in train_records(folder, "bidmc"):
        recording = read_wfdb(path, channels=["RESP"])
        marks = pd.read_csv(f"{path}_breaths.csv")
        for span in pieces(recording.n_samples, recording.sample_rate, _SECONDS):
            first, second = (
                marks[name][marks[name].between(span.start, span.stop)] for name in marks
            )
            if min(len(first), len(second)) < 3 or abs(len(first) - len(second)) > 1:
                continue
            intervals = np.diff(first)
            if intervals.max() < 2.5 * np.median(intervals):
                yield Source(subject, recording.data[0, span], recording.sample_rate)


def _sleepers(folder: Path) -> Iterator[Source]:
    """Two people's nights with many apnoeas. The airflow is much the shorter, so it counts more."""
    for clip in train_clips(folder / "masks/resp_sleep.npz"):
        yield from [Source("", clip.signal[0], clip.rate)] * (4 if clip.note == "airflow" else 1)


def _simulated(capnogram: bool, rng: Generator) -> Iterator[Source]:
    rate = 25.0
    time = np.arange(round(_SECONDS * rate)) / rate
    for number in range(1200):
        recording = simulate_respiration(
            _SECONDS,
            rate,
            rate=log_uniform(4, 50, rng),
            irregularity=log_uniform(0.015, 0.3, rng) if capnogram else rng.uniform(0.02, 0.4),
            capnogram=capnogram,
            variety=rng.uniform(0, 1.2),
            seed=rng,
        )
        heart = np.sin(2 * np.pi * rng.uniform(0.9, 2) * time)
        heart *= log_uniform(0.001, 0.03 if capnogram else 0.1, rng)
        yield Source(f"simulated {number}", recording.data[0] + heart, rate)
