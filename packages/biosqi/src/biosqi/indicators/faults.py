"""The samples that are missing, flat or clipped. Most windows have none, and never come here."""

import numpy as np

from biocore.intervals import Runs, make_spans, row_runs, to_mask
from biosqi.indicators.samples import LEAST_ON_RAIL

# Marks of samples, numbered as their causes are. A short constant run at a window's edge is flat
# only if the next window finds that it goes on.
GOOD, MISSING, FLAT, CLIPPED, CONSTANT_AT_EDGE = range(5)
_CONTEXT = 12  # samples on each side of a constant run that tell a dropout from a quiet signal


def mark_faults(rows: np.ndarray, hold: float, flat: float, rests_on_one_rail: bool) -> np.ndarray:
    """Return a uint8 mark for each of (rows, samples), in which a missing sample is NaN.

    Args:
        rows: float64 (rows, samples).
        hold: `Limits.hold_seconds`, in samples.
        flat: `Limits.flat_seconds`, in samples; infinite where a steady value is no fault.
        rests_on_one_rail: As in `Limits`.
    """
    marks = np.zeros(rows.shape, np.uint8)
    if flat < np.inf:
        low = np.fmin.reduce(rows, axis=1, keepdims=True)
        high = np.fmax.reduce(rows, axis=1, keepdims=True)
        at_low = _piled_on_rail(rows, low)
        at_high = _piled_on_rail(rows, high)
        is_clipped = at_low | at_high
        if rests_on_one_rail:
            rarer_share = np.minimum(at_low.mean(axis=1), at_high.mean(axis=1))
            is_clipped[rarer_share < 0.1] = False
        marks[is_clipped] = CLIPPED
        marks[_flat_samples(rows, low, high, hold, flat)] = FLAT
        marks[(low == high)[:, 0]] = FLAT
    marks[np.isnan(rows)] = MISSING
    return marks


def _piled_on_rail(rows: np.ndarray, rail: np.ndarray) -> np.ndarray:
    """The samples on the rail, where far more lie there than on a rounded peak's next ADC step."""
    on_rail = rows == rail
    touches = row_runs(on_rail)
    n_on_rail = np.bincount(touches.row, touches.stop - touches.start, len(rows))
    n_repeats = n_on_rail - np.bincount(touches.row, minlength=len(rows))
    is_piled = (n_on_rail >= LEAST_ON_RAIL) & (n_repeats >= 2)
    if is_piled.any():
        depth = np.abs(rows[is_piled] - rail[is_piled])
        adc_step = np.where(depth > 0, depth, np.inf).min(axis=1, keepdims=True)
        n_near_rail = np.count_nonzero(depth <= 1.5 * adc_step, axis=1)
        n_on_next_step = n_near_rail - n_on_rail[is_piled]
        has_two_levels = ~(depth > adc_step).any(axis=1)
        is_piled[is_piled] = has_two_levels | (n_on_rail[is_piled] > 4 * n_on_next_step + 3)
    on_rail[~is_piled] = False
    return on_rail


def _flat_samples(
    rows: np.ndarray, low: np.ndarray, high: np.ndarray, hold: float, flat: float
) -> np.ndarray:
    repeats = row_runs(rows[:, 1:] == rows[:, :-1])
    constant = repeats._replace(stop=repeats.stop + 1)
    held = constant.select(constant.stop - constant.start >= min(hold, flat))
    if not len(held.row):
        return np.zeros(rows.shape, bool)
    value = rows[held.row, held.start]
    is_off_rail = (low[held.row, 0] < value) & (value < high[held.row, 0])
    is_long = held.stop - held.start >= flat
    found = held.select(is_long | _is_dropout(rows, held, is_off_rail))
    spans = make_spans(found.start, found.stop) + found.row[:, None] * rows.shape[1]
    return to_mask(spans, 0, rows.size).reshape(rows.shape)


def _is_dropout(rows: np.ndarray, held: Runs, is_off_rail: np.ndarray) -> np.ndarray:
    """A quiet signal on coarse ADC steps repeats values all around; a noiseless one eases in."""
    outwards = np.arange(_CONTEXT + 2)
    before = held.start[:, None] - outwards
    after = held.stop[:, None] - 1 + outwards
    positions = np.stack([before, after], axis=1)  # (runs, sides, samples)
    inside = positions.clip(0, rows.shape[1] - 1)
    is_whole_side = (positions == inside).all(axis=2, keepdims=True)
    steps = np.diff(rows[held.row[:, None, None], inside])
    steps = np.where(is_whole_side, steps, np.nan)

    first_step = np.abs(steps[..., 0])
    next_steps = np.abs(steps[..., 1:4]).max(axis=2)
    jumps = ((first_step > 3 * next_steps) & (next_steps > 0)).any(axis=1)

    n_seen = _CONTEXT * is_whole_side.sum(axis=(1, 2))
    n_repeats = (steps[..., 1:] == 0).sum(axis=(1, 2))
    n_turns = (steps[..., 1:] * steps[..., :-1] < 0).sum(axis=(1, 2))
    is_noisy_around = (n_seen > 0) & (n_turns >= 0.2 * n_seen) & (n_repeats <= 0.25 * n_seen)
    return jumps | (is_noisy_around & is_off_rail)


def marked_stretches(marks: np.ndarray, least_on_rail: float) -> np.ndarray:
    """Return the (row, start, stop, mark) of the marked stretches, but for brief rail touches."""
    tables = []
    for mark, least_length in ((MISSING, 0), (FLAT, 0), (CLIPPED, least_on_rail)):
        found = row_runs(marks == mark)
        found = found.select(found.stop - found.start >= least_length)
        tables.append(np.column_stack([*found, np.full(len(found.row), mark)]))
    return np.concatenate(tables)


def constant_edges(rows: np.ndarray, reach: int) -> np.ndarray:
    """Return the (row, start, stop, `CONSTANT_AT_EDGE`) of constant runs at the rows' ends.

    They are followed for `reach` samples; a longer one is a flat line by itself.
    """
    n_samples = rows.shape[1]
    tables = [np.empty((0, 4), np.int64)]
    for side, inwards in (("start", rows), ("end", rows[:, ::-1])):
        repeating, _ = (inwards[:, :1] == inwards[:, 1:2]).nonzero()
        if len(repeating):
            edge = inwards[repeating, :reach]
            length = np.logical_and.accumulate(edge == edge[:, :1], axis=1).sum(axis=1)
            start = np.zeros_like(length) if side == "start" else n_samples - length
            mark = np.full_like(length, CONSTANT_AT_EDGE)
            tables.append(np.column_stack([repeating, start, start + length, mark]))
    return np.concatenate(tables)
