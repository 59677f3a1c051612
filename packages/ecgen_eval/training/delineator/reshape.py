"""Another heart from a marked one, since so few are marked: every beat changes alike."""

from dataclasses import replace

import numpy as np
from corpus import Record

from ecgen_eval.features.supplied.marks import BOUNDARIES, PEAK, QRS_ONSET, consensus

# SDs of the logarithm, at each kind of boundary.
_STRETCH = 0.15
_GAIN = 0.3
_BEFORE_QRS = 5  # samples, to the baseline


def reshaped(record: Record, chosen: np.ndarray, rng: np.random.Generator) -> Record:
    """Return the `chosen` leads with waves of other heights and lengths, and marks to match."""
    signal = record.signal[chosen]
    marks = record.marks_of(chosen)
    samples = np.arange(signal.shape[1])
    agreed = consensus(record.marks)
    bounds = np.delete(agreed, PEAK, axis=1)
    beats, kinds = np.nonzero(np.isfinite(bounds))
    order = np.argsort(bounds[beats, kinds])
    knots = bounds[beats, kinds][order]

    def through_boundaries(logarithms: np.ndarray) -> np.ndarray:
        """A curve that has, at each boundary, the value for its kind."""
        return np.interp(samples, knots, np.exp(logarithms)[kinds[order]])

    onsets = agreed[np.isfinite(agreed[:, QRS_ONSET]), QRS_ONSET].astype(int)
    levels = signal[:, np.maximum(onsets - _BEFORE_QRS, 0)]
    baseline = np.array([np.interp(samples, onsets, of_lead) for of_lead in levels])
    shared_gains = rng.normal(0, _GAIN, len(BOUNDARIES))
    gains = shared_gains + rng.normal(0, _GAIN / 2, (len(signal), len(BOUNDARIES)))
    signal = baseline + (signal - baseline) * np.array([through_boundaries(row) for row in gains])

    moved = np.cumsum(through_boundaries(rng.normal(0, _STRETCH, len(BOUNDARIES))))
    moved -= moved[0]
    new_samples = np.arange(int(moved[-1]))
    return replace(
        record,
        signal=np.array([np.interp(new_samples, moved, lead) for lead in signal], np.float32),
        marks=np.where(np.isfinite(marks), np.interp(marks, samples, moved), marks),
        focus=np.interp(record.focus, samples, moved),
    )
