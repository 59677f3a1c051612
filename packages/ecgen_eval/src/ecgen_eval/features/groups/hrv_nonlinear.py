"""Nonlinear and geometric heart rate variability.

Each function takes one recording's intervals in ms, with NaN for those that were removed. No pair,
template or box spans a removed one, and the result is NaN if too few are left.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.engine.reasons import Why
from ecgen_eval.features.groups.base import BatchGroup, Column, Summary
from ecgen_eval.features.groups.hrv import why_too_few

_LEAST_PAIRS = 30
_LEAST_TEMPLATES = 100  # Richman and Moorman's least
_MOST_TEMPLATES = 5000  # the pairs grow as the square, and these give the entropy within about 1%
_TOLERANCE = 0.2  # of the SD
_BOX_SIZES = np.arange(4, 17)
_LEAST_BOXES = 6
_BIN_MS = 1000 / 128
_LEAST_FOR_HISTOGRAM = 200  # intervals


def poincare_sd(nn_ms: np.ndarray, sign: int) -> float:
    """Return the SD across the Poincare plot's identity line (SD1, `sign` -1) or along it (SD2, 1).

    >>> round(poincare_sd(np.tile([800.0, 820.0], 50), -1), 1)
    14.2
    """
    pairs = _whole(sliding_window_view(nn_ms, 2))
    if len(pairs) < _LEAST_PAIRS:
        return np.nan
    return float(np.std(pairs @ [1, sign], ddof=1) / np.sqrt(2))


def sample_entropy(nn_ms: np.ndarray) -> float:
    """Return the sample entropy of Richman and Moorman (2000), with m = 2 and r = 0.2 SD.

    Of a long recording's templates, an even spread is used.

    >>> sample_entropy(np.tile([800.0, 820.0], 100))
    0.0
    """
    templates = _whole(sliding_window_view(nn_ms, 3))
    if len(templates) < _LEAST_TEMPLATES:
        return np.nan
    tolerance = _TOLERANCE * np.nanstd(nn_ms, ddof=1)
    if len(templates) > _MOST_TEMPLATES:
        templates = templates[np.linspace(0, len(templates) - 1, _MOST_TEMPLATES).astype(int)]
    # Sorted by its first interval, a template can only match the few that follow it.
    first, second, third = np.ascontiguousarray(templates[np.argsort(templates[:, 0])].T)
    each = np.arange(len(first))
    n_partners = np.searchsorted(first, first + tolerance, side="right") - each - 1
    shifts = each + 1 - (n_partners.cumsum() - n_partners)
    partners = np.arange(n_partners.sum()) + shifts.repeat(n_partners)
    two_match = np.abs(second[partners] - second.repeat(n_partners)) <= tolerance
    three_match = two_match & (np.abs(third[partners] - third.repeat(n_partners)) <= tolerance)
    if not three_match.any():
        return np.nan
    return float(np.log(np.count_nonzero(two_match) / np.count_nonzero(three_match)))


def dfa_alpha1(nn_ms: np.ndarray) -> float:
    """Return the short-term exponent of detrended fluctuation: 4 to 16 beats (Peng et al. 1995).

    >>> walk = 800 + np.random.default_rng(0).normal(size=5000).cumsum()
    >>> round(dfa_alpha1(walk), 1)
    1.5
    """
    fluctuations = []
    for size in _BOX_SIZES:
        boxes = _whole(nn_ms[: len(nn_ms) // size * size].reshape(-1, size))
        if len(boxes) < _LEAST_BOXES:
            return np.nan
        profiles = (boxes - boxes[:, :1]).cumsum(axis=1)
        steps = np.arange(size) - (size - 1) / 2
        trends = np.outer(profiles @ steps / (steps @ steps), steps)
        fluctuations.append(np.sqrt(np.var(profiles - trends, axis=1).mean()))
    if not min(fluctuations) > 0:
        return np.nan
    slope, _ = np.polyfit(np.log(_BOX_SIZES), np.log(fluctuations), 1)
    return float(slope)


def triangular_index(nn_ms: np.ndarray, pace: float = 1.0) -> float:
    """Return the number of intervals over the height of their histogram in bins of 1/128 s.

    >>> triangular_index(np.tile([800.0, 820.0], 100))
    2.0
    """
    known = nn_ms[np.isfinite(nn_ms)]
    if len(known) < _LEAST_FOR_HISTOGRAM:
        return np.nan
    bins = np.round(known * pace / _BIN_MS, 6).astype(int)
    return len(known) / int(np.bincount(bins).max())


def _whole(rows: np.ndarray) -> np.ndarray:
    return rows[np.isfinite(rows).all(axis=1)]


class _Measure(NamedTuple):
    compute: Callable[[np.ndarray], float]
    least_intervals: int


def _measures(pace: float) -> dict[str, _Measure]:
    return {
        "hrv_sd1_ms": _Measure(partial(poincare_sd, sign=-1), _LEAST_PAIRS + 1),
        "hrv_sd2_ms": _Measure(partial(poincare_sd, sign=1), _LEAST_PAIRS + 1),
        "hrv_sample_entropy": _Measure(sample_entropy, _LEAST_TEMPLATES + 2),
        "hrv_dfa_alpha1": _Measure(dfa_alpha1, _LEAST_BOXES * int(_BOX_SIZES.max())),
        "hrv_triangular_index": _Measure(
            partial(triangular_index, pace=pace), _LEAST_FOR_HISTOGRAM
        ),
    }


class Nonlinear(BatchGroup):
    """The Poincare plot needs some 30 intervals, entropy and DFA 100, and the histogram 200."""

    name = "hrv_nonlinear"
    columns = tuple(_measures(1.0))
    description = "Poincare SD1 and SD2, sample entropy, DFA alpha 1 and the triangular index."

    def summarise(self, batch: Measurement) -> Summary:
        """See `BatchGroup.summarise`."""
        summary = {}
        for name, measure in _measures(batch.pace).items():
            is_short = batch.beats.counts - 1 < measure.least_intervals
            values = np.full(len(batch), np.nan)
            why = why_too_few(batch, is_short)
            for record in np.flatnonzero(~is_short):
                nn_ms = batch.nn_ms[batch.beats.rows(record)]
                values[record] = measure.compute(nn_ms)
                if np.isfinite(nn_ms[:-1]).all():  # nothing is broken, as with a fixed rate
                    why[record] = Why.UNDEFINED
            summary[name] = Column(values, why)
        return summary
