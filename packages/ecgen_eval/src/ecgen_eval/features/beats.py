"""The beats of a batch of recordings, kept as columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from biocore.errors import InputError

type Waves = dict[str, np.ndarray]

WAVE_KEYS = (
    "ECG_P_Onsets",
    "ECG_P_Peaks",
    "ECG_P_Offsets",
    "ECG_QRS_Onsets",
    "ECG_QRS_Offsets",
    "ECG_T_Onsets",
    "ECG_T_Peaks",
    "ECG_T_Offsets",
)
# The same points as the beat table names them: p_onset_sample, p_peak_sample, ...
POINT_COLUMNS = tuple(
    key.removeprefix("ECG_").removesuffix("s").lower() + "_sample" for key in WAVE_KEYS
)
# The rows of `Beats.points`.
P_ON, P_PEAK, P_OFF, QRS_ON, QRS_OFF, T_ON, T_PEAK, T_OFF = range(len(WAVE_KEYS))
P_WAVE = slice(P_ON, P_OFF + 1)
QRS_COMPLEX = slice(QRS_ON, QRS_OFF + 1)
T_WAVE = slice(T_ON, T_OFF + 1)


@dataclass(frozen=True)
class Beats:
    """B beats of N recordings with L leads, one recording after another.

    Attributes:
        offsets: int64 (N + 1,). Recording `i` owns beats `offsets[i]` to `offsets[i + 1]`.
        rpeaks: int64 (B,). Sample within the recording, strictly increasing there.
        points: float64 (8, B). Samples in the order of `WAVE_KEYS`; NaN where a wave is absent or
            cut off.
        usable_leads: bool (B, L). Whether the lead shows a readable ECG around the beat.
        unbroken: bool (B,). Whether the signal is readable up to the next beat, so that the time
            between them is an RR interval. False for a recording's last beat.
        paced: bool (B,). Whether a pacing spike starts the QRS.
    """

    offsets: np.ndarray
    rpeaks: np.ndarray
    points: np.ndarray
    usable_leads: np.ndarray
    unbroken: np.ndarray
    paced: np.ndarray

    @classmethod
    def of_one(
        cls, rpeaks: ArrayLike, waves: Mapping[str, ArrayLike] | None, n_leads: int = 1
    ) -> Beats:
        """Wrap what a backend's `delineate` returns, checking that it keeps the contract."""
        positions = np.asarray(rpeaks, dtype=np.float64).ravel()
        if not np.isfinite(positions).all():
            raise InputError("rpeaks must be sample numbers; got NaN or infinity")
        peaks = np.rint(positions).astype(np.int64)
        if (np.diff(peaks) <= 0).any():
            raise InputError("rpeaks must be strictly increasing")
        n_beats = len(peaks)
        return cls(
            offsets=np.array([0, n_beats]),
            rpeaks=peaks,
            points=_stack_points(waves or {}, n_beats),
            usable_leads=np.ones((n_beats, n_leads), bool),
            unbroken=np.arange(n_beats) < n_beats - 1,
            paced=np.zeros(n_beats, bool),
        )

    @classmethod
    def empty(cls, n_recordings: int, n_leads: int) -> Beats:
        """Return a batch with no beat at all."""
        no_beats = cls.of_one([], None, n_leads)
        return replace(no_beats, offsets=np.zeros(n_recordings + 1, np.int64))

    @classmethod
    def concatenate(cls, parts: Sequence[Beats]) -> Beats:
        """Put batches one after another."""
        return cls(
            offsets=np.cumsum(np.concatenate([[0], *(part.counts for part in parts)])),
            rpeaks=np.concatenate([part.rpeaks for part in parts]),
            points=np.concatenate([part.points for part in parts], axis=1),
            usable_leads=np.concatenate([part.usable_leads for part in parts]),
            unbroken=np.concatenate([part.unbroken for part in parts]),
            paced=np.concatenate([part.paced for part in parts]),
        )

    @cached_property
    def counts(self) -> np.ndarray:
        """Beats per recording, (N,)."""
        return self.offsets[1:] - self.offsets[:-1]

    @cached_property
    def record(self) -> np.ndarray:
        """Each beat's recording, (B,)."""
        return np.arange(len(self.offsets) - 1).repeat(self.counts)

    def rows(self, record: int | np.integer) -> slice:
        """Return where one recording's beats lie in the columns."""
        return slice(self.offsets[record], self.offsets[record + 1])

    def select(self, kept: np.ndarray) -> Beats:
        """Return the beats where the mask `kept` is True."""
        if kept.all():
            return self
        kept_before = np.concatenate([[0], np.cumsum(kept)])
        return Beats(
            offsets=kept_before[self.offsets],
            rpeaks=self.rpeaks[kept],
            points=self.points.compress(kept, axis=1),
            usable_leads=self.usable_leads[kept],
            unbroken=self.unbroken[kept],
            paced=self.paced[kept],
        )

    def shifted(self, samples: int) -> Beats:
        """Return the beats so many samples later."""
        return replace(self, rpeaks=self.rpeaks + samples, points=self.points + samples)

    def one(self, record: int) -> tuple[np.ndarray, Waves | None]:
        """Return a recording's `rpeaks` and `waves`, as a backend's `delineate` does."""
        rpeaks = self.rpeaks[self.rows(record)].copy()
        points = self.points[:, self.rows(record)].copy()
        if np.isnan(points).all():
            return rpeaks, None
        return rpeaks, dict(zip(WAVE_KEYS, points, strict=True))


def _stack_points(waves: Mapping[str, ArrayLike], n_beats: int) -> np.ndarray:
    points = np.full((len(WAVE_KEYS), n_beats), np.nan)
    for row, key in zip(points, WAVE_KEYS, strict=True):
        if key in waves:
            samples = np.asarray(waves[key], dtype=np.float64)
            if samples.shape != (n_beats,):
                raise InputError(f"{key} has {samples.size} entries for {n_beats} beats")
            row[:] = np.where(np.isfinite(samples), samples, np.nan)
    return points
