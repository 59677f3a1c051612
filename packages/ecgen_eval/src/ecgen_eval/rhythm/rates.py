"""The slowest and the fastest heart rate, and the rate within episodes."""

from typing import NamedTuple

import numpy as np

from biocore.intervals import Spans, make_spans
from ecgen_eval.features import per_recording
from ecgen_eval.features.classification.timeline import span_means
from ecgen_eval.features.engine.measurement import Measurement

_INTERVALS_PER_RATE = 6  # enough that one premature beat sets no record


class Extreme(NamedTuple):
    """Per recording: a value, and the second at which it occurs. NaN where there is none."""

    value: np.ndarray
    at_s: np.ndarray


def largest(values: np.ndarray, times_s: np.ndarray, offsets: np.ndarray) -> Extreme:
    """Return each recording's largest of `values`, leaving out NaN."""
    extreme = Extreme(*np.full((2, len(offsets) - 1), np.nan))
    for record in np.flatnonzero(per_recording.counts(values, offsets)):
        row = offsets[record] + np.nanargmax(values[offsets[record] : offsets[record + 1]])
        extreme.value[record] = values[row]
        extreme.at_s[record] = times_s[row]
    return extreme


def rate_over(batch: Measurement, intervals: Spans) -> np.ndarray:
    """Return beats per minute over spans of beat indices, from the RR intervals that exist."""
    is_known = ~np.isnan(batch.rr_ms)
    share_known = span_means(is_known, intervals)
    mean_ms = span_means(np.where(is_known, batch.rr_ms, 0), intervals)
    return 60_000 * share_known / np.where(share_known > 0, mean_ms, np.nan)


def rate_range(batch: Measurement) -> tuple[Extreme, Extreme]:
    """Return the least and the greatest rate over six successive intervals, or all there are."""
    beats = batch.beats
    first = np.arange(len(beats.rpeaks))
    n_intervals = np.clip(beats.counts - 1, 1, _INTERVALS_PER_RATE)[beats.record]
    stop = np.minimum(first + n_intervals, len(first))
    windows = make_spans(first, stop)
    is_whole = span_means(np.isnan(batch.rr_ms), windows) == 0
    is_whole &= stop <= beats.offsets[1:][beats.record]
    rates = np.where(is_whole, rate_over(batch, windows), np.nan)
    middles_s = beats.rpeaks[(first + stop) // 2] / batch.fs
    slowest = largest(-rates, middles_s, beats.offsets)
    return Extreme(-slowest.value, slowest.at_s), largest(rates, middles_s, beats.offsets)
