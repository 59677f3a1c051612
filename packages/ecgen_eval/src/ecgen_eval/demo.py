"""Simulated cohorts with known faults."""

from typing import Any

import numpy as np

from biocore.leads import STANDARD_LEADS
from biocore.simulation import simulate_ecg
from ecgen_eval.data.dataset import ECGDataset

RATE = 250.0
FAULTS = "QT 40 ms too long, and 6 recordings copied from training"
_EXAMPLES: dict[str, dict[str, Any]] = {
    "sinus rhythm": {},
    "long PR": {"pr_ms": 260},
    "long QT": {"qt_ms": 480},
    "tachycardia": {"heart_rate": 140, "pr_ms": 130},
    "atrial fibrillation": {"rhythm": "af", "heart_rate": 90},
    "noise": {"noise_mv": 5.0},
}


def examples() -> ECGDataset:
    """Return a few named textbook recordings."""
    data = [simulate_ecg(10, RATE, **options).recording.data for options in _EXAMPLES.values()]
    return ECGDataset(np.array(data), STANDARD_LEADS, RATE, file_names=list(_EXAMPLES))


def cohort(n: int, seed: int, label: str = "simulated", longer_qt_ms: float = 0.0) -> ECGDataset:
    """Return `n` ten-second, twelve-lead recordings of varied hearts.

    Args:
        n: How many.
        seed: Seeds the hearts and their noise.
        label: What to call the set.
        longer_qt_ms: Added to every QT, to make a faulty generator.

    >>> cohort(2, seed=1).data.shape
    (2, 12, 2500)
    """
    rng = np.random.default_rng(seed)
    data = []
    for rate in rng.normal(72, 10, n).clip(45, 110):
        intervals = {
            "pr_ms": rng.normal(165, 15),
            "qrs_ms": rng.normal(92, 8),
            "qt_ms": rng.normal(400, 15) * (60 / rate) ** (1 / 3) + longer_qt_ms,
        }
        simulated = simulate_ecg(
            10, RATE, heart_rate=rate, **intervals, variety=0.7, noise_mv=0.01, seed=rng
        )
        data.append(simulated.recording.data)
    return ECGDataset(np.array(data), STANDARD_LEADS, RATE, label=label)


def comparison_sets() -> tuple[ECGDataset, ECGDataset, ECGDataset]:
    """Return a real, a synthetic and a training set; the synthetic one has `FAULTS`."""
    real = cohort(80, seed=1, label="simulated reference")
    synthetic = cohort(80, seed=2, label="faulty generator", longer_qt_ms=40)
    train = cohort(80, seed=3)
    synthetic.data[-6:] = 1.1 * np.roll(train.data[:6], 150, axis=2)
    return real, synthetic, train
