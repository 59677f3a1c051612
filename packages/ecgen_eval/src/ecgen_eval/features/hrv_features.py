"""Heart rate variability from R peaks alone."""

import numpy as np
from numpy.typing import ArrayLike

from ecgen_eval.features.engine.measurement import in_normal_range
from ecgen_eval.features.groups.hrv import variability
from ecgen_eval.features.utils import samples_to_ms


def extract_hrv_features(rpeaks: ArrayLike, fs: float) -> dict[str, float]:
    """Return SDNN, RMSSD and pNN50 of the RR intervals within 300 to 2000 ms.

    With no signal to see, it cannot remove ectopic beats as `extract_features` does.

    Args:
        rpeaks: Samples.
        fs: Hz.

    >>> extract_hrv_features([0, 800, 1660, 2460], 1000)["hrv_rmssd_ms"]
    60.0
    """
    rr_ms = samples_to_ms(np.diff(np.asarray(rpeaks, dtype=np.float64)), fs)
    measures = variability(in_normal_range(rr_ms), np.array([0, len(rr_ms)]))
    return {name: float(values[0]) for name, values in measures.items()}
