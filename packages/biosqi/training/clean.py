"""Usable windows: real or simulated physiology, as one of many devices would record it."""

import numpy as np
from sources import Source

from biocore.dsp import resample
from biocore.simulation import (
    EEG_STATES,
    RHYTHMS,
    add_artifact,
    band_noise,
    simulate_ecg,
    simulate_eeg,
    simulate_ppg,
    simulate_respiration,
)

Generator = np.random.Generator
RATES = {
    "ecg": (100, 125, 250, 360, 500),
    "ppg": (20, 25, 32, 64, 125, 250),
    "resp": (1, 4, 10, 25, 25, 25, 64, 125, 125),
    "eeg": (100, 128, 256, 500),
    "generic": (5, 25, 64, 125, 250, 500, 1000),
}
# The ranges, in Hz, of devices' high-pass and low-pass filters.
_FILTERS = {
    "ecg": ((0.05, 1.5), (20, 150)),
    "ppg": ((0.05, 1.0), (3.5, 20)),
    "resp": ((0.01, 0.12), (0.7, 8)),
    "eeg": ((0.1, 2.0), (28, 100)),
    "generic": ((0.01, 1.0), (5, 200)),
}


def log_uniform(low: float, high: float, rng: Generator) -> float:
    """Draw evenly on a log scale."""
    return low * (high / low) ** rng.random()


def cut(source: Source, seconds: float, rate: float, stretch: float, rng: Generator) -> np.ndarray:
    """Cut a window from a source, played faster or slower by a factor of about `stretch`. It may come out shorter."""
    played_at = source.rate * stretch ** rng.integers(-2, 3)
    length = min(round(seconds * played_at), len(source.values))
    start = rng.integers(len(source.values) - length + 1)
    values = source.values[start : start + length]
    return values.copy() if played_at == rate else resample(values, played_at, rate)


def simulated(kind: str, seconds: float, rate: float, rng: Generator) -> np.ndarray:
    """Simulate physiology that must pass: every rhythm, rate, breathing pattern and sleep stage."""
    variety, time = rng.uniform(0, 1.2), np.arange(round(seconds * rate)) / rate
    if kind in ("ecg", "ppg"):
        rhythm = str(rng.choice(RHYTHMS + ("sinus", "af") + ("af", "ectopic") * (kind == "ppg")))
        bpm = log_uniform(
            *{"sinus": (30, 215), "vt": (110, 240), "af": (50, 150)}.get(rhythm, (48, 120)), rng
        )
        options = {
            "heart_rate": bpm,
            "rhythm": rhythm,
            "variety": variety,
            "rr_variation": rng.uniform(0, 0.08),
            "seed": rng,
        }
    if (
        kind in ("ppg", "resp") and rng.random() < 0.06
    ):  # heavily filtered, down to a harmonic or two
        phase = 2 * np.pi * log_uniform(
            *((0.7, 3) if kind == "ppg" else (0.07, 0.7)), rng
        ) * time + rng.uniform(0, 7)
        return np.sin(phase) + rng.uniform(0, 0.5) * np.sin(2 * phase + rng.uniform(0, 7))
    if kind == "ecg":
        shape = {
            "qrs_ms": rng.uniform(60, 150),
            "t_mv": rng.normal(0.2, 0.3),
            "st_mv": rng.normal(0, 0.08),
            "noise_mv": rng.uniform(0.0002, 0.005),
        }
        leads = simulate_ecg(
            seconds, rate, leads=("I", "II", "V2", "V5"), **shape, **options
        ).recording.data
        return leads[np.argsort(np.ptp(leads, axis=1))[rng.integers(1, 4)]]
    if kind == "ppg":
        return simulate_ppg(seconds, rate, **options).data[0]
    if kind == "resp":
        breaths, capnogram = log_uniform(4, min(55, 18 * rate), rng), rng.random() < 0.4
        values = simulate_respiration(
            seconds,
            rate,
            rate=breaths,
            irregularity=log_uniform(0.015, 0.35, rng) if capnogram else rng.uniform(0.02, 0.4),
            capnogram=capnogram,
            variety=variety,
            seed=rng,
        ).data[0]
        return values + log_uniform(0.001, 0.03 if capnogram else 0.1, rng) * np.sin(
            2 * np.pi * rng.uniform(0.9, 2) * time
        )  # the heart
    if kind == "eeg":
        values = simulate_eeg(
            seconds, rate, state=str(rng.choice(EEG_STATES)), variety=variety, seed=rng
        ).data[0]
        return values + (rng.random() < 0.06) * rng.uniform(10, 80) * np.sin(
            2 * np.pi * rng.uniform(8, 12) * time
        )
    if rng.random() < 0.3:
        return np.sin(
            2 * np.pi * log_uniform(0.1, min(40, 0.3 * rate), rng) * time + rng.uniform(0, 7)
        )
    high = log_uniform(0.05, 0.27 * rate, rng)
    return band_noise(
        len(time), rate, high * log_uniform(0.01, 0.5, rng), high, rng, rng.uniform(0, 2)
    )


def as_recorded(values: np.ndarray, kind: str, rate: float, rng: Generator) -> np.ndarray:
    """Return the window at unit SD, through a device's filters and with the harmless noise that devices add."""
    n, (highpass, lowpass) = len(values), _FILTERS[kind]
    if rng.random() < 0.5 and kind != "generic":
        frequency = 1j * np.fft.rfftfreq(2 * n, 1 / rate)
        response = (frequency / (frequency + log_uniform(*highpass, rng))) ** rng.integers(1, 3)
        response /= 1 + np.abs(frequency / log_uniform(*lowpass, rng)) ** rng.choice([2, 4, 8])
        values = np.fft.irfft(np.fft.rfft(np.concatenate([values, values[::-1]])) * response)[:n]
    values = (values - values.mean()) / (values.std() or 1)
    if rng.random() < 0.4:
        values = values + rng.normal(0, log_uniform(0.005, 0.5 if kind == "eeg" else 0.2, rng), n)
    if rng.random() < 0.3:
        values = add_artifact(
            values,
            rate * (8 if kind == "resp" else 1),
            "baseline_wander",
            strength=log_uniform(0.1, 1.8, rng),
            seed=rng,
        )
    if (
        rng.random() < 0.35 and kind == "generic"
    ):  # they may be the very thing that an unknown sensor measures
        events = str(rng.choice(["motion", "eye_movement", "electrode_pop"]))
        values = add_artifact(
            values, max(rate, 60), events, strength=log_uniform(0.3, 10, rng), seed=rng
        )
        values = values / values.std()
    if rng.random() < 0.2 and rate > 120:
        values = add_artifact(
            values, rate, "line_noise", strength=log_uniform(0.02, 0.3, rng), seed=rng
        )
    return values
