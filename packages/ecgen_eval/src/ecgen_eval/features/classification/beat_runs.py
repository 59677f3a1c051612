"""Rhythms that show as runs of beats: atrial fibrillation and flutter, tachycardias, pacing.

A run is a span of beat indices; `BeatSeries.times` turns it into samples.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from biocore.intervals import Spans, lengths, make_spans, runs, to_mask
from ecgen_eval.features.classification.timeline import (
    SPACING,
    Timeline,
    moving_mean,
)

LEAST_RUN_BEATS = 3
_TACHYCARDIA_RR_S = 0.6  # 100 a minute
_LONGEST_RR_IN_TACHYCARDIA_S = 0.8
_HALF_BEAT_S = 0.1
_ATRIAL_REACH_BEATS = 8
_FLUTTER_REACH_BEATS = 30
_LEAST_ATRIAL_BEATS = 12  # or all the beats of a strip, if there are at least `_LEAST_STRIP_BEATS`
_LEAST_STRIP_BEATS = 4
_SUSTAINED_RR_S = 0.5
_SUDDEN_SHORTENING = 0.7
_SETTLING_BEATS = 6


@dataclass(frozen=True)
class BeatSeries:
    """The beats that stand.

    Attributes:
        positions: (B,). On the `timeline`.
        is_linked: bool (B,). Whether the signal is readable up to the next beat.
        timeline: The recordings.
    """

    positions: np.ndarray
    is_linked: np.ndarray
    timeline: Timeline

    @cached_property
    def offsets(self) -> np.ndarray:
        """Where each recording's beats start, and the last one's stop."""
        return np.searchsorted(self.positions, np.arange(self.timeline.n_records + 1) * SPACING)

    @cached_property
    def rr_s(self) -> np.ndarray:
        """The interval to the next beat; infinite where there is none."""
        return np.where(
            self.is_linked, np.diff(self.positions, append=0) / self.timeline.fs, np.inf
        )

    def runs_of(self, is_member: np.ndarray, longest_rr_s: float, least: int) -> Spans:
        """Return the runs of at least `least` chosen beats, with no longer interval inside."""
        continues = is_member[:-1] & is_member[1:] & (self.rr_s[:-1] < longest_rr_s)
        found = runs(continues) + np.array([0, 1])
        return found[lengths(found) >= least]

    def times(self, beat_runs: Spans) -> Spans:
        """Return the samples from just before each run's first beat to just after its last."""
        first, stop = beat_runs.T
        margin = round(_HALF_BEAT_S * self.timeline.fs)
        spans = make_spans(self.positions[first] - margin, self.positions[stop - 1] + margin)
        return self.timeline.clip(spans)

    def whole_times(self, beat_runs: Spans) -> Spans:
        """Return the samples of lasting rhythms: halfway to the beats outside, or to the ends."""
        first, stop = beat_runs.T
        padded = np.concatenate([[-SPACING], self.positions, [self.timeline.n_records * SPACING]])
        starts = (padded[first] + padded[first + 1]) // 2
        stops = (padded[stop] + padded[stop + 1]) // 2
        origins = self.positions[first, None] // SPACING * SPACING
        return make_spans(starts, stops).clip(origins, origins + self.timeline.n_samples)

    def members(self, beat_runs: Spans) -> np.ndarray:
        """Return which beats lie in the runs."""
        return to_mask(beat_runs, 0, len(self.positions))


def tachycardias(series: BeatSeries, is_member: np.ndarray) -> Spans:
    """Return the runs of three or more chosen beats at over 100 a minute."""
    found = series.runs_of(is_member, _LONGEST_RR_IN_TACHYCARDIA_S, LEAST_RUN_BEATS)
    first, stop = found.T
    seconds = (series.positions[stop - 1] - series.positions[first]) / series.timeline.fs
    return found[seconds < _TACHYCARDIA_RR_S * (lengths(found) - 1)]


def sudden_tachycardias(series: BeatSeries, is_conducted: np.ndarray) -> Spans:
    """Return the long, fast runs that start from one beat to the next, as no sinus rhythm does.

    The beat network sees too few beats to know in the middle of one how it began.
    """
    found = series.runs_of(is_conducted, _SUSTAINED_RR_S, 2 * _SETTLING_BEATS)
    found = found[found[:, 0] >= _SETTLING_BEATS]
    first = found[:, :1]
    before = series.rr_s[first - np.arange(1, _SETTLING_BEATS + 1)]
    after = series.rr_s[first + np.arange(_SETTLING_BEATS)]
    is_sudden = after.max(axis=1) < _SUDDEN_SHORTENING * np.median(before, axis=1)
    return found[is_sudden & np.isfinite(before).all(axis=1)]


def atrial_runs(
    series: BeatSeries, fibrillation: np.ndarray, flutter: np.ndarray
) -> tuple[Spans, Spans]:
    """Return the runs of atrial fibrillation and of flutter, from each beat's odds of them."""
    either = moving_mean(fibrillation + flutter, _ATRIAL_REACH_BEATS, series.offsets)
    found = _runs_within_recordings(series, either > 0.5)
    is_whole = np.isin(found, series.offsets).all(axis=1)
    found = found[lengths(found) >= np.where(is_whole, _LEAST_STRIP_BEATS, _LEAST_ATRIAL_BEATS)]
    if not len(found):
        return found, found
    is_atrial = series.members(found)
    borders = np.union1d(found, series.offsets)
    is_flutter = moving_mean(flutter - fibrillation, _FLUTTER_REACH_BEATS, borders) > 0
    return (
        _runs_within_recordings(series, is_atrial & ~is_flutter),
        _runs_within_recordings(series, is_atrial & is_flutter),
    )


def _runs_within_recordings(series: BeatSeries, is_member: np.ndarray) -> Spans:
    record = series.positions // SPACING
    return runs(is_member[:-1] & is_member[1:] & (record[:-1] == record[1:])) + np.array([0, 1])
