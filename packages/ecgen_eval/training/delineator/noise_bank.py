"""What spoils recordings, real and simulated, to cut training noise from."""

from pathlib import Path

import numpy as np

from biocore.simulation import add_artifact, band_noise, simulate_eeg, simulate_ppg
from ecgen_eval.features.blocks import RATE, band_limit

_BANK_SECONDS = 600


class NoiseBank:
    """Long stretches of real and simulated noise of unit SD, at the network's rate."""

    def __init__(self, folder: Path, rng: np.random.Generator) -> None:
        n, real = int(_BANK_SECONDS * RATE), np.load(folder / "noise/nstdb_30s.npz")

        def stretched(kind: str) -> np.ndarray:
            parts = [
                band_limit(row, rate) for row in real[kind] for rate in rng.uniform(250, 520, 6)
            ]
            return _join([part[:: rng.choice([1, -1])] for part in parts])

        def simulated(kind: str) -> np.ndarray:
            unit = np.resize([1.0, -1.0], 2500)
            return _join(
                [
                    band_limit(add_artifact(unit, 250, kind, seed=rng) - unit, 250)
                    for _ in range(100)
                ]
            )

        self.wander = [stretched("bw"), simulated("baseline_wander")]
        self.muscle = [
            stretched("ma"),
            simulated("muscle_noise"),
            band_noise(n, RATE, 0.5, 41, rng),
        ]
        self.motion = [
            stretched("em"),
            stretched("em"),
            simulated("motion"),
            simulated("electrode_pop"),
        ]
        bands = [
            band_noise(n, RATE, low, high, rng)
            for low, high in ((1, 25), (0.5, 8), (5, 20), (2, 12))
        ]
        others = [
            _join([simulate_eeg(20, RATE, variety=1, seed=rng).data[0] for _ in range(20)]),
            _join(
                [
                    simulate_ppg(12, RATE, heart_rate=rate, variety=1, seed=rng).data[0]
                    for rate in range(45, 110)
                ]
            ),
            _join([np.sin(rng.uniform(0.03, 2) * np.arange(2000)) for _ in range(60)]),
            _join(
                [np.sign(band_noise(2000, RATE, 0.2, rng.uniform(1, 20), rng)) for _ in range(40)]
            ),
            band_noise(n, RATE, 0.05, 41, rng, slope=2),
        ]
        self.not_ecg = [*self.wander, *self.muscle, *self.motion, *bands, *others]
        clips = np.load(folder / "quality/ecg_cinc2011.npz")
        bad = clips["signal"][(clips["split"] == "train")[:, None] & (clips["channel_label"] == 0)]
        self.bad_leads = [
            _join([lead for lead in band_limit(bad, float(clips["fs"])) if lead.std() > 1])
        ]


def _join(parts: list[np.ndarray]) -> np.ndarray:
    """Concatenate at unit SD without steps."""
    levelled = [(part - np.linspace(part[0], part[-1], len(part))) / part.std() for part in parts]
    return np.concatenate(levelled)
