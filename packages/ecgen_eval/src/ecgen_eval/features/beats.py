"""The beats of a batch of recordings, kept as columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from biocore.errors import InputError
from biocore.intervals import runs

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
P_ON, P_PEAK, P_OFF, QRS_ON, QRS_OFF, T_ON, T_PEAK, T_OFF = range(8)
Waves = dict[str, np.ndarray]
_HARMLESS_GAP_SECONDS = 0.02  # a straight line bridges this much without moving a boundary


@dataclass(frozen=True)
class Beats:
    """B beats of N recordings with L leads, one recording after another.

    Attributes:
        offsets: int64 (N + 1,). Recording `i` owns beats `offsets[i]` to `offsets[i + 1]`.
        rpeaks: int64 (B,). Sample within the recording, strictly increasing there.
        points: float64 (8, B). Samples in the order of `WAVE_KEYS`; NaN where a wave is absent or cut off.
        usable_leads: bool (B, L). Whether the lead shows a readable ECG around the beat.
        unbroken: bool (B,). Whether the signal is readable up to the next beat, so that the time between them is an
            RR interval. False for a recording's last beat.
    """

    offsets: np.ndarray
    rpeaks: np.ndarray
    points: np.ndarray
    usable_leads: np.ndarray
    unbroken: np.ndarray

    @classmethod
    def of_one(cls, rpeaks: Any, waves: Mapping[str, Any] | None, n_leads: int = 1) -> Beats:
        """Wrap what a backend's `delineate` returns, checking that it keeps the contract."""
        peaks = np.rint(np.asarray(rpeaks, dtype=np.float64)).astype(np.int64).ravel()
        if (np.diff(peaks) <= 0).any():
            raise InputError("rpeaks must be strictly increasing")
        points = np.full((len(WAVE_KEYS), len(peaks)), np.nan)
        for row, key in zip(points, WAVE_KEYS, strict=True):
            if waves and key in waves:
                if len(waves[key]) != len(peaks):
                    raise InputError(f"{key} has {len(waves[key])} entries for {len(peaks)} beats")
                row[:] = np.asarray(waves[key], dtype=np.float64)
        points[np.isinf(points)] = np.nan
        usable, unbroken = (
            np.ones((len(peaks), n_leads), bool),
            np.arange(len(peaks)) < len(peaks) - 1,
        )
        return cls(np.array([0, len(peaks)]), peaks, points, usable, unbroken)

    @classmethod
    def concatenate(cls, parts: Sequence[Beats]) -> Beats:
        """Put batches one after another."""
        return cls(
            np.cumsum(np.concatenate([[0], *(part.counts for part in parts)])),
            np.concatenate([part.rpeaks for part in parts]),
            np.concatenate([part.points for part in parts], axis=1),
            np.concatenate([part.usable_leads for part in parts]),
            np.concatenate([part.unbroken for part in parts]),
        )

    @property
    def counts(self) -> np.ndarray:
        """Beats per recording, (N,)."""
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def record(self) -> np.ndarray:
        """Each beat's recording, (B,)."""
        return np.repeat(np.arange(len(self.offsets) - 1), self.counts)

    def select(self, kept: np.ndarray) -> Beats:
        """Return the beats where the mask `kept` is True."""
        offsets = np.concatenate([[0], np.cumsum(kept)])[self.offsets]
        return Beats(
            offsets,
            self.rpeaks[kept],
            self.points.compress(kept, axis=1),
            self.usable_leads[kept],
            self.unbroken[kept],
        )

    def one(self, record: int) -> tuple[np.ndarray, Waves | None]:
        """Return a recording's `rpeaks` and `waves`, as a backend's `delineate` does."""
        own = slice(self.offsets[record], self.offsets[record + 1])
        points = self.points[:, own].copy()
        return self.rpeaks[own].copy(), None if np.isnan(points).all() else dict(
            zip(WAVE_KEYS, points, strict=True)
        )

    def respecting_gaps(self, recordings: np.ndarray, fs: float) -> Beats:
        """Return the beats less what the (N, leads, samples) cannot show where all those leads are missing."""
        with np.errstate(all="ignore"):
            suspects = np.flatnonzero(~np.isfinite(recordings[:, 0].sum(axis=1)))
        if not len(suspects):
            return self
        points, unbroken, kept = (
            self.points.copy(),
            self.unbroken.copy(),
            np.ones(len(self.rpeaks), bool),
        )
        for record in suspects:
            own, gaps = (
                slice(self.offsets[record], self.offsets[record + 1]),
                runs(~np.isfinite(recordings[record]).any(axis=0)),
            )
            peaks, margin = self.rpeaks[own], _HARMLESS_GAP_SECONDS * fs
            long = gaps[gaps[:, 1] - gaps[:, 0] > margin]
            unbroken[own][:-1] &= ~_overlaps(peaks[:-1], peaks[1:], gaps)
            kept[own] = ~_overlaps(peaks, peaks, long)
            for first, last in ((P_ON, P_OFF), (QRS_ON, QRS_OFF), (T_ON, T_OFF)):
                wave = points[first : last + 1, own]
                wave[
                    :, _overlaps(np.fmin.reduce(wave) - margin, np.fmax.reduce(wave) + margin, long)
                ] = np.nan
        return replace(self, points=points, unbroken=unbroken).select(kept)


def _overlaps(start: np.ndarray, stop: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    return np.searchsorted(gaps[:, 0], stop, side="right") > np.searchsorted(
        gaps[:, 1], start, side="right"
    )
