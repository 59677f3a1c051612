"""Real and simulated artifacts. Each is a function of (samples, rate, generator), at any size."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from corpus import Generator, Source, log_uniform, pick, pieces, train_records
from devices import band_pass, cut

from biocore import read_wfdb
from biocore.simulation import add_artifact, band_noise
from biosqi.profiles.traits import Band

type Noise = Callable[[int, float, Generator], np.ndarray]

NSTDB_CREDIT = "MIT-BIH Noise Stress Test Database (Moody et al. 1984; ODC-By)"


def electrode_noise(folder: Path, record: str) -> list[Source]:
    """Return real wander (`bw`), electrode motion (`em`) or muscle noise (`ma`), with no ECG."""
    (path,) = [path for path, _ in train_records(folder / "rhythm", "noise") if path.name == record]
    recording = read_wfdb(path)
    spans = pieces(recording.n_samples, recording.sample_rate, 30)
    stretches = [channel[span] for channel in recording.data for span in spans]
    return [
        Source("", values, recording.sample_rate)
        for values in stretches
        if np.isfinite(values).all() and np.mean(np.diff(values) == 0) < 0.5  # not blanked
    ]


def real(sources: Sequence[Source], highpass: Band, speeds: Band = (0.7, 1.4)) -> Noise:
    """Draw from recorded artifacts, high-passed at some frequency in the range `highpass`."""

    def noise(n_samples: int, rate: float, rng: Generator) -> np.ndarray:
        speed = log_uniform(*speeds, rng)
        values = cut(pick(sources, rng), n_samples, rate, speed, rng).values
        return band_pass(values, rate, (log_uniform(*highpass, rng), np.inf))

    return noise


def simulated(kind: str, slowed: Band = (1, 1)) -> Noise:
    """Draw one of biocore's artifacts, slowed down by some factor in the range `slowed`."""

    def noise(n_samples: int, rate: float, rng: Generator) -> np.ndarray:
        carrier = np.resize([1.0, -1.0], n_samples)  # an artifact is sized by the signal's SD
        apparent_rate = rate * log_uniform(*slowed, rng)
        return add_artifact(carrier, apparent_rate, kind, strength=1, seed=rng) - carrier

    return noise


def coloured(lows: Band, highs: Band, slopes: Sequence[float] = (0, 0, 1, 2)) -> Noise:
    """Draw Gaussian noise between edges from the ranges `lows` and `highs`, Hz."""

    def noise(n_samples: int, rate: float, rng: Generator) -> np.ndarray:
        low = min(log_uniform(*lows, rng), 0.25 * rate)
        return band_noise(n_samples, rate, low, log_uniform(*highs, rng), rng, pick(slopes, rng))

    return noise


def white(n_samples: int, rate: float, rng: Generator) -> np.ndarray:
    """Draw white noise, at times so faint that only the converter's last bit moves."""
    noise = rng.normal(size=n_samples)
    return noise if rng.random() < 0.7 else np.round(noise * rng.uniform(0.3, 2))


def mains(n_samples: int, rate: float, rng: Generator) -> np.ndarray:
    """Draw hum at 50 or 60 Hz; at a rate that cannot hold it, draw nothing."""
    hum = simulated("line_noise")(n_samples, rate, rng)
    return hum if rate > 120 else np.zeros(n_samples)


def shifts(slowed: Band = (1, 1)) -> Noise:
    """Draw the sudden and slow shifts of a sensor that slips."""

    def noise(n_samples: int, rate: float, rng: Generator) -> np.ndarray:
        apparent_rate = rate * log_uniform(*slowed, rng)
        pushes = band_noise(n_samples, apparent_rate, 0.1, rng.uniform(1.5, 5), rng, rng.random())
        return np.cumsum(np.sign(pushes) * np.abs(pushes) ** rng.uniform(1, 4))

    return noise
