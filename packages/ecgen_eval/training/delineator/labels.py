"""Marks as target tracks for the network. NaN is a target that nobody knows; it costs nothing."""

import numpy as np

from biocore.compiled import kernel
from ecgen_eval.features.supplied.marks import PEAK

P, QRS, T, READABLE = range(4)
_RAMP = 3.0  # track samples over which an edge rises, so that a boundary can fall between samples


@kernel
def draw(marks: np.ndarray, complete: np.ndarray, n: int) -> np.ndarray:
    """Return P, QRS, T and "readable" as (4, n), from (beats, 7) marks that count track samples."""
    tracks = np.full((4, n), np.nan, np.float32)
    # First, where each track is known to be empty.
    for beat in range(len(marks)):
        peak, p_on, _, _, _, _, t_off = marks[beat]
        before = marks[beat - 1, PEAK] if beat and complete[beat - 1] else peak - 45
        after = marks[beat + 1, PEAK] if beat + 1 < len(marks) and complete[beat] else peak + 45
        before = min(before, p_on - 20) if _marked(p_on) else before
        after = max(after, t_off + 20) if _marked(t_off) else after
        _fill(tracks[QRS], before, after, 0.0)
        _fill(tracks[READABLE], before, after, 1.0)
        if not np.isnan(p_on):
            _fill(tracks[P], before, peak + 20, 0.0)
        if not np.isnan(t_off):
            _fill(tracks[T], peak - 10, after, 0.0)
    # Then the waves. Of one with no marked bounds, only the middle is known.
    for beat in range(len(marks)):
        peak, p_on, p_off, qrs_on, qrs_off, t_on, t_off = marks[beat]
        _wave(tracks[P], p_on, p_off)
        if not _marked(qrs_on + qrs_off):
            _fill(tracks[QRS], peak - 26, peak + 32, np.nan)
            _fill(tracks[QRS], peak - 4, peak + 5, 1.0)
        _wave(tracks[QRS], qrs_on, qrs_off)
        if np.isnan(t_on) and _marked(t_off):
            _wave(tracks[T], peak + 20, t_off)
            _fill(tracks[T], peak + 10, t_off - 20, np.nan)
        _wave(tracks[T], t_on, t_off)
    return tracks


@kernel
def _fill(track: np.ndarray, start: float, stop: float, value: float) -> None:
    track[max(0, int(start)) : max(0, int(stop) + 1)] = value


@kernel
def _wave(track: np.ndarray, onset: float, offset: float) -> None:
    if _marked(onset + offset):
        for i in range(max(0, int(onset - _RAMP)), min(len(track), int(offset + _RAMP) + 1)):
            track[i] = min(max(0.5 + min(i - onset, offset - i) / _RAMP, 0.0), 1.0)


@kernel
def _marked(position: float) -> bool:
    return position > -np.inf
