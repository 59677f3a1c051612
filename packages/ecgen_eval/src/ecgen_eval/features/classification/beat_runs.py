"""Rhythms that show as runs of beats: atrial fibrillation and flutter, tachycardias, pacing.

A run is a span of beat indices; `BeatSeries.times` turns it into samples.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from biocore.intervals import Spans, lengths, make_spans, overlap, runs, to_mask
from ecgen_eval.features.classification.timeline import (
    SPACING,
    Timeline,
    moving_mean,
    span_means,
)

LEAST_RUN_BEATS = 3
_TACHYCARDIA_RR_S = 0.6  # 100 a minute
_LONGEST_RR_IN_TACHYCARDIA_S = 0.8
_HALF_BEAT_S = 0.1
_ATRIAL_REACH_BEATS = 8
_FLUTTER_REACH_BEATS = 30
_LEAST_ATRIAL_BEATS = 12  # or all the beats of a strip, if there are at least `_LEAST_STRIP_BEATS`
_LEAST_STRIP_BEATS = 4
_SUSTAINED_RR_S = 0.55
_LEAST_SUSTAINED_BEATS = 8
_SUDDEN_SHORTENING = 0.8
_SETTLING_BEATS = 5


@dataclass(frozen=True)
class BeatSeries:
    """The beats that stand.

    Attributes:
        positions: (B,). On the `timeline`.
        breaks: Where beats could not be seen, so that no interval reaches across.
        timeline: The recordings.
    """

    positions: np.ndarray
    breaks: Spans
    timeline: Timeline

    @cached_property
    def offsets(self) -> np.ndarray:
        """Where each recording's beats start, and the last one's stop."""
        return np.searchsorted(self.positions, np.arange(self.timeline.n_records + 1) * SPACING)

    @cached_property
    def rr_s(self) -> np.ndarray:
        """The interval to the next beat; infinite where there is none."""
        intervals = make_spans(self.positions[:-1], self.positions[1:])
        is_whole = (lengths(intervals) < SPACING // 2) & (overlap(intervals, self.breaks) == 0)
        seconds = np.full(len(self.positions), np.inf)
        seconds[:-1] = np.where(is_whole, lengths(intervals) / self.timeline.fs, np.inf)
        return seconds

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


class AtrialRuns(NamedTuple):
    """The runs of beats in each atrial rhythm."""

    fibrillation: Spans
    flutter: Spans


def tachycardias(series: BeatSeries, is_member: np.ndarray) -> Spans:
    """Return the runs of three or more chosen beats at over 100 a minute."""
    found = series.runs_of(is_member, _LONGEST_RR_IN_TACHYCARDIA_S, LEAST_RUN_BEATS)
    first, stop = found.T
    seconds = (series.positions[stop - 1] - series.positions[first]) / series.timeline.fs
    return found[seconds < _TACHYCARDIA_RR_S * (lengths(found) - 1)]


def sudden_tachycardias(series: BeatSeries, is_conducted: np.ndarray) -> Spans:
    """Return the long, fast runs that start or stop within a beat, as no sinus rhythm does.

    The beat network sees too few beats to know in the middle of one how it began.
    """
    is_any = np.ones(len(is_conducted), bool)
    found = series.runs_of(is_any, _SUSTAINED_RR_S, _LEAST_SUSTAINED_BEATS)
    if not len(found):
        return found
    first, stop = found.T[:, :, None]
    steps = np.arange(_SETTLING_BEATS)
    rr_s = np.append(series.rr_s, np.full(_SETTLING_BEATS, np.inf))  # also read at indices below 0
    rr_s[np.isinf(rr_s)] = np.nan

    def is_jump(inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
        """False where an interval outside is unknown, as beyond either end."""
        return rr_s[inside].max(axis=1) < _SUDDEN_SHORTENING * np.median(rr_s[outside], axis=1)

    starts_suddenly = is_jump(first + steps, first - 1 - steps)
    stops_suddenly = is_jump(stop - 2 - steps, stop - 1 + steps)
    return found[(starts_suddenly | stops_suddenly) & (span_means(is_conducted, found) > 0.5)]


def atrial_runs(series: BeatSeries, fibrillation: np.ndarray, flutter: np.ndarray) -> AtrialRuns:
    """Return the runs of atrial fibrillation and of flutter, from each beat's odds of them."""
    either = moving_mean(fibrillation + flutter, _ATRIAL_REACH_BEATS, series.offsets)
    found = _runs_within_recordings(series, either > 0.5)
    if not len(found):
        return AtrialRuns(found, found)
    is_whole = np.isin(found, series.offsets).all(axis=1)
    found = found[lengths(found) >= np.where(is_whole, _LEAST_STRIP_BEATS, _LEAST_ATRIAL_BEATS)]
    is_atrial = series.members(found)
    borders = np.union1d(found, series.offsets)
    is_flutter = moving_mean(flutter - fibrillation, _FLUTTER_REACH_BEATS, borders) > 0
    return AtrialRuns(
        _runs_within_recordings(series, is_atrial & ~is_flutter),
        _runs_within_recordings(series, is_atrial & is_flutter),
    )


def _runs_within_recordings(series: BeatSeries, is_member: np.ndarray) -> Spans:
    record = series.positions // SPACING
    return runs(is_member[:-1] & is_member[1:] & (record[:-1] == record[1:])) + np.array([0, 1])
