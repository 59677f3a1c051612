"""From the faulty samples that each window saw to the faults of a whole channel."""

import numpy as np

from biocore.intervals import Spans, complement, covered, lengths, make_spans, merge_spans
from biosqi.indicators.faults import CONSTANT_AT_EDGE, FLAT
from biosqi.result.masks import NO_FAULTS, NOT_ASSESSED, Faults, faults_by_channel, make_faults
from biosqi.windowing import Grid


def join_stretches(stretches: np.ndarray, grid: Grid) -> Faults:
    """Join the (channel, start, stop, mark) that overlapping windows saw, in samples.

    A constant run at a window's edge is flat if it continues a flat line. Only runs up to a step
    long count, so that a sample's fate is settled a window and a step after it.
    """
    channels, *_, all_marks = stretches.T
    faulty_channels = channels[all_marks != CONSTANT_AT_EDGE]
    if not len(faulty_channels):
        return NO_FAULTS
    faults = [NO_FAULTS]
    for channel, own in faults_by_channel(stretches[np.isin(channels, faulty_channels)]).items():
        _, starts, stops, marks = own.T
        spans = make_spans(starts, stops)
        is_at_edge = marks == CONSTANT_AT_EDGE
        is_fault = ~is_at_edge
        if (marks == FLAT).any():
            flat = merge_spans(spans[marks == FLAT])
            touches_flat = covered(starts - 1, flat) | covered(stops, flat)
            is_fault |= touches_flat & (lengths(spans) <= grid.step)
            marks = np.where(is_at_edge, FLAT, marks)
        for mark in sorted(set(marks[is_fault].tolist())):
            faults.append(
                make_faults(channel, merge_spans(spans[is_fault & (marks == mark)]), mark)
            )
    return np.concatenate(faults)


def unassessed_faults(windows: Spans, n_channels: int, start: int, stop: int) -> Faults:
    """Return, for every channel, the samples from `start` to `stop` that no window covers."""
    gaps = complement(merge_spans(windows), start, stop)
    if not len(gaps):
        return NO_FAULTS
    return np.concatenate([make_faults(k, gaps, NOT_ASSESSED) for k in range(n_channels)])
