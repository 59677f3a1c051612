"""What spoils recordings, real and simulated, to cut training noise from."""

from pathlib import Path

import numpy as np

from biocore.simulation import add_artifact, band_noise, simulate_eeg, simulate_ppg
from ecgen_eval.features.blocks import RATE, band_limit

_BANK_SAMPLES = int(600 * RATE)
_BANDS_HZ = ((1, 25), (0.5, 8), (5, 20), (2, 12))


class NoiseBank:
    """Long stretches of real and simulated noise of unit SD, at the network's rate."""

    def __init__(self, folder: Path, rng: np.random.Generator) -> None:
        real = np.load(folder / "noise/nstdb_30s.npz")
        self.wander = [_stretched(real["bw"], rng), _simulated("baseline_wander", rng)]
        self.muscle = [
            _stretched(real["ma"], rng),
            _simulated("muscle_noise", rng),
            band_noise(_BANK_SAMPLES, RATE, 0.5, 41, rng),
        ]
        self.motion = [
            _stretched(real["em"], rng),
            _stretched(real["em"], rng),
            _simulated("motion", rng),
            _simulated("electrode_pop", rng),
        ]
        bands = [band_noise(_BANK_SAMPLES, RATE, low, high, rng) for low, high in _BANDS_HZ]
        self.not_ecg = [*self.wander, *self.muscle, *self.motion, *bands, *_other_signals(rng)]
        self.bad_leads = [_bad_leads(folder / "quality/ecg_cinc2011.npz")]


def _stretched(excerpts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Short excerpts at six speeds each, forwards or backwards."""
    parts = []
    for excerpt in excerpts:
        parts += [band_limit(excerpt, rate) for rate in rng.uniform(250, 520, 6)]
    return _join([part[:: rng.choice([1, -1])] for part in parts])


def _simulated(kind: str, rng: np.random.Generator) -> np.ndarray:
    carrier = np.resize([1.0, -1.0], 2500)  # of unit size, since artifacts scale with the signal
    parts = [add_artifact(carrier, 250, kind, seed=rng) - carrier for _ in range(100)]
    return _join([band_limit(part, 250) for part in parts])


def _other_signals(rng: np.random.Generator) -> list[np.ndarray]:
    """EEG, PPG, sine waves, square waves and a random walk."""
    eeg = [simulate_eeg(20, RATE, variety=1, seed=rng).data[0] for _ in range(20)]
    ppg = [
        simulate_ppg(12, RATE, heart_rate=rate, variety=1, seed=rng).data[0]
        for rate in range(45, 110)
    ]
    sines = [np.sin(rng.uniform(0.03, 2) * np.arange(2000)) for _ in range(60)]
    squares = [np.sign(band_noise(2000, RATE, 0.2, rng.uniform(1, 20), rng)) for _ in range(40)]
    walk = band_noise(_BANK_SAMPLES, RATE, 0.05, 41, rng, slope=2)
    return [*map(_join, (eeg, ppg, sines, squares)), walk]


def _bad_leads(path: Path) -> np.ndarray:
    """The train split's leads that are labelled unusable and are not flat."""
    clips = np.load(path)
    is_bad = (clips["split"] == "train")[:, None] & (clips["channel_label"] == 0)
    leads = band_limit(clips["signal"][is_bad], float(clips["fs"]))
    return _join([lead for lead in leads if lead.std() > 1])


def _join(parts: list[np.ndarray]) -> np.ndarray:
    """Concatenate at unit SD without steps."""
    levelled = [(part - np.linspace(part[0], part[-1], len(part))) / part.std() for part in parts]
    return np.concatenate(levelled)
