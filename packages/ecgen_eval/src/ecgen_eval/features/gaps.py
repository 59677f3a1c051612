"""Missing samples, and what they take away from the beats around them."""

from dataclasses import replace

import numpy as np

from biocore.intervals import Spans, lengths, make_spans, overlap, runs
from ecgen_eval.features.beats import P_WAVE, QRS_COMPLEX, T_WAVE, Beats

_HARMLESS_GAP_SECONDS = 0.02  # a straight line bridges this much without moving a boundary
_NO_SPANS = np.empty((0, 2), np.int64)
# No unit brings an ECG near the first; in the usual ones it stays far under the second.
_IMPOSSIBLE_VALUE = 1e12
_SUSPECT_VALUE = 1e3
_WILD_FACTOR = 1e3  # times the lead's usual swing within a second


def blank_wild_samples(signal: np.ndarray, fs: float) -> np.ndarray:
    """Return (..., samples) with NaN for fill values and corrupt samples, such as 1e39.

    A filter would spread one of them over minutes. The input is returned if it has none.
    """
    if signal.ndim < 1 or not signal.size:
        return signal
    # Not `vecdot`: on long rows it wakes the threads of BLAS, which then spin on our other cores.
    is_suspect = ~(np.einsum("...t,...t", signal, signal) < _SUSPECT_VALUE**2)
    cleaned = signal
    for lead in map(tuple, np.argwhere(is_suspect)):
        is_wild = _find_wild(signal[lead], max(1, round(fs)))
        if is_wild.any():
            cleaned = signal.copy() if cleaned is signal else cleaned
            cleaned[lead][is_wild] = np.nan
    return cleaned


def _find_wild(lead: np.ndarray, samples_per_second: int) -> np.ndarray:
    is_impossible = np.abs(lead) > _IMPOSSIBLE_VALUE
    possible = np.where(is_impossible, np.nan, lead) if is_impossible.any() else lead
    seconds = np.arange(0, len(lead), samples_per_second)
    lows = np.fmin.reduceat(possible, seconds)
    swings = np.fmax.reduceat(possible, seconds) - lows
    is_live = swings > 0
    if not (swings > _SUSPECT_VALUE).any():
        return is_impossible
    # The lower medians, which one wild second in two does not move.
    level, swing = np.quantile([lows[is_live], swings[is_live]], 0.5, axis=1, method="lower")
    return np.abs(lead - level) > min(max(_WILD_FACTOR * swing, _SUSPECT_VALUE), _IMPOSSIBLE_VALUE)


def find_gaps(signal: np.ndarray) -> list[Spans]:
    """Return for each recording of (N, leads, samples) the spans in which all leads are missing."""
    gaps = [_NO_SPANS] * len(signal)
    with np.errstate(all="ignore"):
        first_lead_has_gap = ~np.isfinite(signal[:, 0].sum(axis=1))
    for record in np.flatnonzero(first_lead_has_gap):
        gaps[record] = runs(~np.isfinite(signal[record]).any(axis=0))
    return gaps


def long_gaps(gaps: Spans, fs: float) -> Spans:
    """Return the gaps that could hide part of a wave."""
    return gaps[lengths(gaps) > _HARMLESS_GAP_SECONDS * fs] if len(gaps) else gaps


def touches(starts: np.ndarray, stops: np.ndarray, spans: Spans) -> np.ndarray:
    """Return whether anything from each start to its stop, inclusive, lies in merged `spans`."""
    return overlap(make_spans(starts, stops + 1), spans) > 0


def respect_gaps(beats: Beats, gaps: list[Spans], fs: float) -> Beats:
    """Return the beats less the ones in a gap, and less the waves and intervals that touch one."""
    with_gaps = [record for record, spans in enumerate(gaps) if len(spans)]
    if not with_gaps:
        return beats
    points = beats.points.copy()
    unbroken = beats.unbroken.copy()
    kept = np.ones(len(beats.rpeaks), bool)
    margin = _HARMLESS_GAP_SECONDS * fs
    for record in with_gaps:
        rows = beats.rows(record)
        peaks = beats.rpeaks[rows]
        hiding = long_gaps(gaps[record], fs)
        unbroken[rows][:-1] &= ~touches(peaks[:-1], peaks[1:], gaps[record])
        kept[rows] = ~touches(peaks, peaks, hiding)
        for wave in (points[P_WAVE, rows], points[QRS_COMPLEX, rows], points[T_WAVE, rows]):
            onsets = np.fmin.reduce(wave) - margin
            offsets = np.fmax.reduce(wave) + margin
            wave[:, touches(onsets, offsets, hiding)] = np.nan
    return replace(beats, points=points, unbroken=unbroken).select(kept)
