"""Heart rate variability from R peaks alone."""

import numpy as np
from numpy.typing import ArrayLike

from ecgen_eval.features.engine.measurement import in_normal_range
from ecgen_eval.features.groups.hrv import variability
from ecgen_eval.features.utils import samples_to_ms


def extract_hrv_features(rpeaks: ArrayLike, fs: float) -> dict[str, float]:
    """Return SDNN, RMSSD and pNN50 of the RR intervals within 300 to 2000 ms. Ectopic beats are not removed."""
    rr = samples_to_ms(np.diff(np.asarray(rpeaks, dtype=np.float64)), fs)
    measures = variability(in_normal_range(rr), np.array([0, len(rr)]))
    return {
        column: float(measures[column][0])
        for column in ("hrv_sdnn_ms", "hrv_rmssd_ms", "hrv_pnn50")
    }
