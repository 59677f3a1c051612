"""Scoring found beats and wave boundaries against reference marks."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from biocore.intervals import Spans, covered
from ecgen_eval.features.beats import Beats
from ecgen_eval.features.supplied.marks import (
    ABSENT,
    BOUNDARIES,
    N_MARKS,
    P_ONSET,
    PEAK,
    QRS_OFFSET,
    QRS_ONSET,
    T_OFFSET,
    TOLERANCE_SECONDS,
    as_marks,
    match,
)
from ecgen_eval.validation.counts import Counts, as_table

_POINTS = ("Beats", *BOUNDARIES)
_INTERVALS = {
    "PR interval": (P_ONSET, QRS_ONSET),
    "QRS duration": (QRS_ONSET, QRS_OFFSET),
    "QT interval": (QRS_ONSET, T_OFFSET),
}


class Pairing(NamedTuple):
    """Found beats by their positions: the partner of each marked beat or -1, and the false ones."""

    partners: np.ndarray
    false: np.ndarray


def pair_beats(found: np.ndarray, marked: np.ndarray, fs: float, unmarked: Spans) -> Pairing:
    """Pair the samples of found and marked beats.

    A found beat with no partner is false if it lies between the first and the last marked beat,
    and outside the `unmarked` spans.
    """
    partners = match(found, marked, TOLERANCE_SECONDS * fs)
    is_false = (found > marked[0]) & (found < marked[-1]) & ~covered(found, unmarked)
    is_false[partners[partners >= 0]] = False
    return Pairing(partners, np.flatnonzero(is_false))


class Tally:
    """The beats, each boundary, and each interval's median per recording."""

    def __init__(self) -> None:
        self._counts = {name: Counts() for name in (*_POINTS, *_INTERVALS)}

    def add(self, beats: Beats, marks: np.ndarray, fs: float, *, unmarked: Spans) -> None:
        """Score one recording.

        Args:
            beats: What a backend found.
            marks: The reference, from `read_marks` or `consensus`.
            fs: Hz.
            unmarked: Where the reference marks no beats, in samples.
        """
        if not len(marks):
            return
        pairing = pair_beats(beats.rpeaks, marks[:, PEAK], fs, unmarked)
        marked_ms = marks * 1000 / fs
        found_ms = as_marks(beats) * 1000 / fs
        no_partner = np.full(N_MARKS, np.nan)
        paired_ms = np.vstack([found_ms, no_partner])[pairing.partners]
        for point, name in enumerate(_POINTS):
            if not np.isnan(marks[:, point]).all():
                self._count(name, paired_ms[:, point], marked_ms[:, point])
                n_false = np.isfinite(found_ms[pairing.false, point]).sum()
                self._counts[name].add(hits=0, missed=0, false=n_false)
        for name, bounds in _INTERVALS.items():
            found_interval = _median_interval(paired_ms, *bounds)
            marked_interval = _median_interval(marked_ms, *bounds)
            self._count(name, np.array([found_interval]), np.array([marked_interval]))

    def rows(self) -> dict[str, Counts]:
        """Return the counts of all that the reference marks."""
        return {name: counts for name, counts in self._counts.items() if counts.marked}

    def table(self) -> pd.DataFrame:
        """Return `rows` as a table."""
        return as_table(self.rows())

    def _count(self, name: str, found_ms: np.ndarray, marked_ms: np.ndarray) -> None:
        error_ms = found_ms - marked_ms
        is_hit = np.abs(error_ms) <= 1000 * TOLERANCE_SECONDS
        is_missed = np.isfinite(marked_ms) & ~is_hit
        is_false = np.isfinite(found_ms) & ~np.isnan(marked_ms) & ~is_hit
        self._counts[name].add(is_hit.sum(), is_missed.sum(), is_false.sum())
        self._counts[name].errors_ms += error_ms[is_hit].tolist()


def _median_interval(marks: np.ndarray, start: int, stop: int) -> float:
    """Where no beat has both bounds: `ABSENT` if the marks say that one is, else NaN."""
    bounds = marks[:, [start, stop]]
    is_measured = np.isfinite(bounds).all(axis=1)
    if is_measured.any():
        return float(np.median(np.diff(bounds[is_measured])))
    return ABSENT if (bounds == ABSENT).any() else np.nan
