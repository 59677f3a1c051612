"""Bringing a result of format 1, which had no frames, to format 2 with the mask that it had.

There, a sample was usable if a window that passed covered it, unless it lay in a fault.
"""

import numpy as np

from biocore.intervals import Spans
from biosqi.analysis.faults import unassessed_faults
from biosqi.result.masks import STATES, USABLE, FrameTable
from biosqi.saving.format_2 import Stored

_UNKNOWN_CAUSE = STATES.index("no_signal")  # format 1 kept none for a window that passed


def upgrade(stored: Stored) -> Stored:
    """Return one stored result of format 1 in format 2. Its causes are the first of `STATES`."""
    n_channels = len(stored["channel_names"])
    n_samples = stored["n_samples"]
    bounds = np.array(stored["windows"], np.int64).reshape(-1, 3)
    spans = bounds[:, 1:]
    columns = {
        key: np.array(column, np.float64).reshape(-1, n_channels)
        for key, column in stored["columns"].items()
    }
    columns["cause"][columns["cause"] == USABLE] = _UNKNOWN_CAUSE
    frames = _frames_of_windows(spans, columns, stored["threshold"])
    faults = np.array(stored["faults"], np.int64).reshape(-1, 4)
    unassessed = unassessed_faults(spans, n_channels, 0, n_samples)
    group = {
        "signal_type": stored["signal_type"],
        "channels": list(range(n_channels)),
        "model": stored["model"],
        "outliers": {},
        "windows": bounds,
        "columns": columns,
        "frame_starts": frames.starts,
        "frame_scores": frames.scores,
        "frame_causes": frames.causes,
        "faults": np.concatenate([faults, unassessed]),
    }
    added = {"offset_seconds": 0.0, "purpose": "shape", "species": "human"}
    return stored | added | {"causes": STATES, "groups": [group]}


def _frames_of_windows(
    spans: Spans, columns: dict[str, np.ndarray], threshold: float
) -> FrameTable:
    """A frame begins wherever a window begins or ends, and has its deciding windows' mean score."""
    scores = columns["calibrated_score"].T
    if not len(spans):
        return FrameTable.unjudged(len(scores))
    window_starts, window_stops = spans.T
    starts = np.unique(spans)[:-1]
    first = np.searchsorted(window_stops, starts, side="right")
    last = np.searchsorted(window_starts, starts, side="right")

    def sum_over_covering(values: np.ndarray) -> np.ndarray:
        running = np.cumulative_sum(values, axis=1, include_initial=True)
        return running[:, last] - running[:, first]

    passes = scores >= threshold
    n_passing = sum_over_covering(passes)
    passing_mean = sum_over_covering(scores * passes) / np.maximum(n_passing, 1)
    failing_mean = sum_over_covering(scores) / np.maximum(last - first, 1)
    # Rounding must not carry a mean across the threshold.
    frame_scores = np.where(
        n_passing > 0,
        passing_mean.clip(threshold, 1),
        failing_mean.clip(0, np.nextafter(threshold, 0)),
    )
    return FrameTable(starts, frame_scores, columns["cause"][last - 1].T.astype(np.uint8))
