"""The network for unknown signals and EOG: only white noise, mains and dropouts are faults."""

from collections.abc import Iterator
from pathlib import Path

import noises
import numpy as np
from corpus import DataSet, Generator, Recipe, Source, Window, log_uniform, pick
from damage import Spoiler, Tolerance
from devices import band_pass

from biocore.simulation import add_artifact, band_noise
from recipes.ecg import leads
from recipes.eeg import EEGMAT_CREDIT, YASA_CREDIT, eye_movements, waking
from recipes.ppg import clean_pulses

_ANY = (1e-3, np.inf)


def recipe(folder: Path, rng: Generator) -> Recipe:
    """Read the data in `folder`."""
    events = [(0.35, _unknown_events), (1.0, _within_reach), (0.15, _steps)]
    data_sets = {
        "ludb": DataSet(
            15, "LUDB 1.0.1 (Kalyakulina et al. 2020; ODC-By)", list(leads(folder, "ludb")), events
        ),
        "bidmc": DataSet(
            15, "BIDMC (Pimentel et al. 2017; ODC-By)", list(clean_pulses(folder)), events
        ),
        "eegmat": DataSet(15, EEGMAT_CREDIT, list(waking(folder)), events),
        "eog": DataSet(15, YASA_CREDIT, list(eye_movements(folder)), events),
        "simulated": DataSet(40, "Tones and band-limited noise", list(_simulated(rng)), events),
    }
    spoiler = Spoiler(for_shape=[Tolerance(_ANY, _ANY, 1.1)])
    damage = [
        (35, spoiler.adding(noises.white, "no_signal", whole_share=0.5)),
        (25, spoiler.adding(noises.mains, "line_noise", whole_share=0.6)),
        (20, spoiler.replacing(noises.white)),
        (6, spoiler.clipping(0.25, 0.25)),
        (8, spoiler.dropping_out),
        (4, spoiler.stuttering),
    ]
    return Recipe(
        data_sets=data_sets,
        damage=damage,
        rates=(5, 10, 25, 64, 125, 125, 250, 400),
        highpass=(0.01, 1.0),
        lowpass=(5, 200),
        speeds=(0.5, 2.0),
        n_examples=14_000,
        units=24,
        spacings=(1, 3),
        steps=1500,
    )


def _simulated(rng: Generator) -> Iterator[Source]:
    rate = 125.0
    time = np.arange(round(24 * rate)) / rate
    for number in range(800):
        high = log_uniform(0.05, 20, rng)
        if rng.random() < 0.3:
            values = np.sin(2 * np.pi * high * time)
        else:
            low = high * log_uniform(0.01, 0.5, rng)
            values = band_noise(len(time), rate, low, high, rng, rng.uniform(0, 2))
        yield Source(f"simulated {number}", values, rate)


def _unknown_events(window: Window, rng: Generator) -> Window:
    """What is an artifact elsewhere may be the very thing that an unknown sensor measures."""
    kind = pick(("motion", "eye_movement", "electrode_pop"), rng)
    strength = log_uniform(0.3, 10, rng)
    rate = max(window.rate, 60)
    return window._replace(
        values=add_artifact(window.values, rate, kind, strength=strength, seed=rng)
    )


def _steps(window: Window, rng: Generator) -> Window:
    """A gaze or a switch jumps from one level to another, and then rests."""
    n_samples = len(window.values)
    jumps = np.zeros(n_samples)
    moments = rng.integers(n_samples, size=rng.integers(1, 10))
    jumps[moments] = rng.normal(0, log_uniform(1, 30, rng), len(moments))
    return window._replace(values=window.values + window.values.std() * jumps.cumsum())


def _within_reach(window: Window, rng: Generator) -> Window:
    """A sensor is sampled well above its signal's band; what fills the whole band is noise."""
    return window._replace(values=band_pass(window.values, window.rate, (0, 0.27 * window.rate)))
