"""Another heart from a marked one, since so few are marked: the same change to the waves of every beat."""

from dataclasses import replace

import numpy as np
from corpus import Record

from ecgen_eval.features.supplied.marks import BOUNDARIES, consensus

_STRETCH, _GAIN = 0.15, 0.3  # SD of the logarithm at each kind of boundary
_QRS_ONSET = BOUNDARIES.index("QRS_Onsets")
_BEFORE_QRS = 5  # samples, to the baseline


def reshaped(record: Record, chosen: np.ndarray, rng: np.random.Generator) -> Record:
    """Return the `chosen` leads with waves of other heights and lengths, and their marks moved to match."""
    signal, marks = record.signal[chosen], record.marks_of(chosen)
    bounds, samples = consensus(record.marks)[:, 1:], np.arange(signal.shape[1])
    known = np.isfinite(bounds)
    order = np.argsort(bounds[known])
    knots, kinds = bounds[known][order], np.nonzero(known)[1][order]

    def through_boundaries(logarithms: np.ndarray) -> np.ndarray:
        return np.interp(samples, knots, np.exp(logarithms)[kinds])

    onsets = bounds[known[:, _QRS_ONSET], _QRS_ONSET].astype(int)
    baseline = np.array(
        [np.interp(samples, onsets, lead[np.maximum(onsets - _BEFORE_QRS, 0)]) for lead in signal]
    )
    gains = rng.normal(0, _GAIN, len(BOUNDARIES)) + rng.normal(
        0, _GAIN / 2, (len(signal), len(BOUNDARIES))
    )
    signal = baseline + (signal - baseline) * np.array([*map(through_boundaries, gains)])

    moved = np.cumsum(through_boundaries(rng.normal(0, _STRETCH, len(BOUNDARIES))))
    moved -= moved[0]
    return replace(
        record,
        signal=np.array(
            [np.interp(np.arange(int(moved[-1])), moved, lead) for lead in signal], np.float32
        ),
        marks=np.where(np.isfinite(marks), np.interp(marks, samples, moved), marks),
        focus=np.interp(record.focus, samples, moved),
    )
