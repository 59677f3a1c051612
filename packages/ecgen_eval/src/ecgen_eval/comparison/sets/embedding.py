"""Each recording as a point, so that distances say how alike two recordings are."""

from collections.abc import Sequence

import numpy as np

from ecgen_eval.comparison.sets.measured_set import MeasuredSet, comparable_values, filled

_DIMENSIONS = 24
_MOST_FOR_COMPONENTS = 2000
_BEAT_MARGIN_MV = 0.05
_MOST_DEVIATIONS = 5


def embed(sets: Sequence[MeasuredSet], rng: np.random.Generator) -> list[np.ndarray]:
    """Return each set's points; the first set is the real one.

    They are the caller's embeddings, or else the leading principal components of the measures and
    median beats, standardised by the real set.
    """
    supplied = [measured.embeddings for measured in sets if measured.embeddings is not None]
    if len(supplied) == len(sets):
        return supplied
    n_real = len(sets[0])
    values = np.vstack(comparable_values(sets))
    margins = np.array([measure.margin for measure in sets[0].measures])
    beats = np.concatenate([measured.median_beats[:, :, ::2] for measured in sets])
    points = np.hstack(
        [
            _standardised(values, n_real, margins),
            _standardised(beats.reshape(len(beats), -1), n_real, _BEAT_MARGIN_MV),
        ]
    )
    # Fitted to all the sets: components of the real set alone would fit it better than any other.
    sample = points[rng.permutation(len(points))[:_MOST_FOR_COMPONENTS]]
    components = np.linalg.eigh(np.cov(sample, rowvar=False)).eigenvectors[:, -_DIMENSIONS:]
    return np.split(points @ components, np.cumsum([len(measured) for measured in sets[:-1]]))


def _standardised(rows: np.ndarray, n_real: int, margins: np.ndarray | float) -> np.ndarray:
    """Scaled so that all the columns together weigh about 1."""
    rows = filled(rows, rows[:n_real]).astype(np.float64)
    spread = np.hypot(rows[:n_real].std(axis=0), margins)
    deviations = (rows - np.median(rows[:n_real], axis=0)) / spread
    return deviations.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS) / np.sqrt(rows.shape[1])
