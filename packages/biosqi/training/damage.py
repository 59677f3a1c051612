"""Spoiling a usable window in the ways that recordings are spoilt."""

from pathlib import Path

import numpy as np
from clean import Generator, cut, log_uniform
from harm import TOLERANCES, local_harm, window_harm
from sources import Source

from biocore.simulation import add_artifact, band_noise

_ADDED = {
    "baseline_wander": 12,
    "line_noise": 8,
    "muscle_noise": 18,
    "motion": 28,
    "electrode_pop": 13,
}
_OTHER = {"no_signal": 11, "flat_line": 5, "clipping": 5}


class Spoiler:
    """Adds simulated artifacts and real electrode noise to one type of signal."""

    def __init__(self, kind: str, folder: Path, unusable: list[Source]) -> None:
        self.kind, self.tolerance = kind, TOLERANCES[kind]
        self.causes = (
            {"line_noise": 30, **_OTHER, "no_signal": 60} if kind == "generic" else _ADDED | _OTHER
        )
        self.causes |= {"eye_movement": 35, "motion": 18} if kind == "eeg" else {}
        self.causes |= {"motion": 50} if kind in ("ppg", "resp") else {}
        real = np.load(folder / "noise/nstdb_30s.npz")
        self.real: dict[str, list[Source]] = {"motion": unusable} if kind == "ppg" else {}
        if kind in ("ecg", "eeg"):  # both are picked up by electrodes on the skin
            self.real = {
                cause: [Source("", row, 360.0) for row in real[key]]
                for cause, key in (("motion", "em"), ("muscle_noise", "ma"))
            }

    def __call__(
        self, values: np.ndarray, rate: float, rng: Generator
    ) -> tuple[np.ndarray, float, str]:
        """Return the spoilt window, the harm (the damage over its tolerance) and the cause."""
        shares = np.array(
            [share * (cause != "line_noise" or rate > 120) for cause, share in self.causes.items()]
        )
        cause = str(rng.choice(list(self.causes), p=shares / shares.sum()))
        if cause == "no_signal":
            spoilt, harm = self._drown(values, rate, rng)
        elif cause == "flat_line":
            spoilt, harm = self._drop_out(values, rate, rng), np.inf
        elif cause == "clipping":
            spoilt, harm = self._clip(values, rate, rng)
        elif cause == "motion" and self.kind in ("ppg", "resp") and rng.random() < 0.35:
            spoilt, harm = self._disturb_coupling(values, rate, rng)
        else:
            spoilt, harm = self._add(values, rate, cause, rng)
        return spoilt, harm, cause

    def _add(
        self, values: np.ndarray, rate: float, cause: str, rng: Generator
    ) -> tuple[np.ndarray, float]:
        slowed = self.kind == "resp" and (
            cause == "baseline_wander"
            or (cause in ("motion", "electrode_pop") and rng.random() < 0.7)
        )
        pace = rate * (8 if cause == "baseline_wander" else rng.uniform(3, 8)) if slowed else rate
        seconds, steady = len(values) / pace, cause in ("baseline_wander", "line_noise")
        share = 1 if steady or rng.random() < 0.5 else rng.uniform(0.15, 0.8)
        start = rng.uniform(0, 1 - share) * seconds
        noise = (
            add_artifact(
                values, pace, cause, strength=1, start=start, stop=start + share * seconds, seed=rng
            )
            - values
        )
        if (
            cause == "motion" and self.kind in ("ppg", "resp") and rng.random() < 0.25
        ):  # slow shifts of the sensor
            pushes = band_noise(
                len(values), pace, 0.1, rng.uniform(1.5, 5), rng, rng.uniform(0, 1.5)
            )
            shifts = np.cumsum(np.sign(pushes) * np.abs(pushes) ** rng.uniform(1, 4) * (noise != 0))
            noise = shifts - shifts.mean()
        elif cause in self.real and rng.random() < 0.35:
            real = cut(
                self.real[cause][rng.integers(len(self.real[cause]))], seconds, rate, 1.15, rng
            )
            real = np.resize(np.concatenate([real, real[::-1]]), len(values))
            noise = (real - np.linspace(real[0], real[-1], len(real))) * np.convolve(
                noise != 0, np.hanning(0.2 * rate), "same"
            )
        local = local_harm(values, noise, rate, cause, self.tolerance)
        if (size := np.sqrt(np.mean(local**2))) < 1e-6:
            return values, 0.0
        gain = (
            log_uniform(0.12, 5, rng) if rng.random() < 0.75 else log_uniform(3, 40, rng)
        ) / size
        return values + gain * noise, window_harm(gain * local)

    def _disturb_coupling(
        self, values: np.ndarray, rate: float, rng: Generator
    ) -> tuple[np.ndarray, float]:
        """Damage that stays within the signal's own range: a sensor lifts, a line leaks, a breath is interrupted."""
        pace = rate * (rng.uniform(1.5, 8) if self.kind == "resp" else 1)
        push = add_artifact(values, pace, "motion", strength=1, seed=rng) - values
        share = np.clip(
            log_uniform(0.1, 2.5, rng) * (push / push.std() - rng.uniform(-0.3, 1.2)), 0, 1
        )
        low, high = np.quantile(values, [0.02, 0.98])
        towards = (
            low,
            high,
            values.mean(),
            low + high - values,
            np.roll(values, rng.integers(len(values))),
        )
        noise = 0.95 * share * (towards[rng.integers(len(towards))] - values)
        return values + noise, window_harm(
            local_harm(values, noise, rate, "motion", self.tolerance)
        )

    def _drown(self, values: np.ndarray, rate: float, rng: Generator) -> tuple[np.ndarray, float]:
        """What a sensor gives when it is off the body."""
        n, choice = len(values), rng.random()
        if self.kind == "generic" and choice < 0.7:
            level = log_uniform(0.3, 10, rng)
            return values + level * values.std() * rng.normal(
                size=n
            ), level / self.tolerance.any_band
        if choice < 0.3 or self.kind == "generic":
            noise = rng.normal(size=n)
            return (noise if rng.random() < 0.6 else np.round(noise * rng.uniform(0.3, 2))), np.inf
        low, high = {
            "eeg": ((15, 30), (45, 200)),
            "resp": ((0.02, 0.3), (0.9, 8)),
            "ppg": ((0.1, 1), (3, 30)),
            "ecg": ((0.1, 6), (10, 100)),
        }[self.kind]
        slope = 0 if self.kind == "eeg" else rng.choice([0, 0, 1, 2])
        return band_noise(
            n, rate, min(log_uniform(*low, rng), 0.25 * rate), log_uniform(*high, rng), rng, slope
        ), np.inf

    def _drop_out(self, values: np.ndarray, rate: float, rng: Generator) -> np.ndarray:
        """Hold the last value: for long, with a little noise, or in many short dropouts."""
        n, index = len(values), np.arange(len(values))
        if rng.random() < 0.5 and self.kind not in ("resp", "generic"):
            period, share = n, rng.uniform(0.35, 0.9)
            noise = rng.normal(0, log_uniform(1e-4, 4e-3, rng), n)
        else:
            period = max(
                8, int(log_uniform(0.15, 2, rng) * rate * (8 if self.kind == "resp" else 1))
            )
            share, noise = rng.uniform(0.4, 0.9), np.zeros(n)
        held = (index + rng.integers(period)) % period < share * period
        return values[np.maximum.accumulate(np.where(held, 0, index))] + noise * held

    def _clip(self, values: np.ndarray, rate: float, rng: Generator) -> tuple[np.ndarray, float]:
        if rng.random() < 0.3:
            return np.sign(band_noise(len(values), rate, 0.2, log_uniform(1, 25, rng), rng)), np.inf
        share = log_uniform(0.005, 0.9, rng)
        clipped = np.clip(values, *np.quantile(values, [share / 2, 1 - share / 2]))
        return clipped, share / {"ecg": 0.05, "eeg": 0.06, "resp": 0.72}.get(self.kind, 0.2)
