"""What fails a window or a frame under any model. Causes are indices into `CAUSES`; 0 is none."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from biocore.intervals import row_runs
from biosqi.causes import CAUSES
from biosqi.indicators.batch import WindowBatch
from biosqi.indicators.copies import running_mean
from biosqi.indicators.faults import constant_edges
from biosqi.indicators.indicator import LEAST_SAMPLES
from biosqi.profiles.traits import PossibleValues

_MOST_LOST = 0.15  # share of a window that may be flat, missing or impossible
_CLIPPING_FOR_RATE = 2  # times as much is allowed, since a clipped beat can still be counted
_MISSING, _FLAT, _CLIPPING, _TOO_SHORT, _IMPLAUSIBLE = map(
    CAUSES.index, ("missing_data", "flat_line", "clipping", "too_short", "implausible_amplitude")
)


class Vetoes(NamedTuple):
    """The cause that fails each row, and each of (rows, frames), and the faulty `stretches`."""

    windows: np.ndarray
    frames: np.ndarray
    stretches: np.ndarray


def find_vetoes(
    batch: WindowBatch,
    is_implausible: np.ndarray,
    possible: Sequence[PossibleValues | None],
    counts_beats: bool,
) -> Vetoes:
    """Apply the rules in turn; a later one outranks an earlier one.

    Args:
        batch: The windows.
        is_implausible: Whether each row's amplitude is.
        possible: The values that each row can take, where known; empty if none is.
        counts_beats: Whether the purpose is only to count heartbeats.
    """
    windows = np.zeros(batch.n_rows, np.int64)
    frames = np.zeros((batch.n_rows, batch.n_frames), np.uint8)
    stretches = batch.stretches
    windows[is_implausible] = frames[is_implausible] = _IMPLAUSIBLE
    if batch.clipped.any():
        _veto_clipping(batch, counts_beats, windows, frames)

    is_lost = batch.flat + batch.missing >= _MOST_LOST
    windows[is_lost] = np.where(batch.missing > batch.flat, _MISSING, _FLAT)[is_lost]
    limits = batch.profile.limits
    may_be_steady = limits.flat_seconds == np.inf
    if not may_be_steady:
        edges = constant_edges(batch.rows, int(batch.in_samples(limits.flat_seconds)))
        stretches = np.concatenate([stretches, edges])
    if any(possible):
        stretches = _veto_impossible(batch, possible, windows, stretches)

    if (
        batch.seconds < limits.least_seconds
        or batch.sample_rate < limits.least_rate
        or (batch.n_samples < LEAST_SAMPLES and not may_be_steady)
    ):
        windows[:] = frames[:] = _TOO_SHORT
    return Vetoes(windows, frames, stretches)


def _veto_clipping(
    batch: WindowBatch, counts_beats: bool, windows: np.ndarray, frames: np.ndarray
) -> None:
    """Fail whole beats or waves, not their tips: a mask in shreds is of no use."""
    most_clipped = batch.profile.limits.most_clipped
    if counts_beats:
        most_clipped *= _CLIPPING_FOR_RATE
    is_clipped = batch.clipped >= most_clipped
    filters = batch.profile.filters
    reach = round(filters.cycle_seconds / filters.frame_seconds / 3)
    is_near_rail = running_mean(batch.frames_clipped, reach) > 0
    windows[is_clipped] = _CLIPPING
    frames[is_near_rail & is_clipped[:, None]] = _CLIPPING


def _veto_impossible(
    batch: WindowBatch,
    possible: Sequence[PossibleValues | None],
    windows: np.ndarray,
    stretches: np.ndarray,
) -> np.ndarray:
    """Return the stretches, with those of impossible values among them.

    A line that is flat at such a value is better named by the value: it is zeroed, say.
    """
    ranges = [values or PossibleValues(-np.inf, np.inf) for values in possible]
    low, high, cause_below, cause_above = zip(*ranges, strict=True)
    is_below = batch.rows < np.array(low)[:, None]
    is_above = batch.rows > np.array(high)[:, None]
    row, start, _, _ = stretches.T
    tables = [stretches[~(is_below[row, start] | is_above[row, start])]]
    for is_outside, names in ((is_below, cause_below), (is_above, cause_above)):
        causes = np.array([CAUSES.index(name) for name in names])
        np.copyto(windows, causes, where=is_outside.mean(axis=1) >= _MOST_LOST)
        outside = row_runs(is_outside)
        tables.append(np.column_stack([*outside, causes[outside.row]]))
    return np.concatenate(tables)
