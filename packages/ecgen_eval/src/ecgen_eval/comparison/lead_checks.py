"""Whether a recording's leads belong together."""

from collections.abc import Sequence

import numpy as np

from biocore.leads import LIMB_LEADS, standard_lead

_MOST_LAW_ERROR = 0.1  # RMS, against that of the limb leads
_ENVELOPE_SAMPLES = 12
_IN_STEP = 0.4  # correlation of two leads' slope envelopes
_LEAST_PAIRS_IN_STEP = 0.9  # so one stray lead in twelve is enough to fail
_MOST_BEYOND_DIPOLE = 0.15  # share of the variance beyond three directions


def lead_checks(leads: np.ndarray, names: Sequence[str]) -> dict[str, np.ndarray]:
    """Return, for band-passed (N, leads, samples) at 100 Hz, each check that these leads allow; True is a violation."""
    checks, limbs = {}, [k for k, name in enumerate(names) if standard_lead(name) in LIMB_LEADS]
    if len(limbs) > 2:
        weights = np.array([LIMB_LEADS[standard_lead(names[k]) or ""] for k in limbs])
        error = (np.eye(len(limbs)) - weights @ np.linalg.pinv(weights)) @ leads[:, limbs]
        checks["breaks_laws"] = np.square(error).sum(axis=(1, 2)) > _MOST_LAW_ERROR**2 * np.square(
            leads[:, limbs]
        ).sum(axis=(1, 2))
    if len(names) > 1:
        total = np.cumsum(np.abs(np.diff(leads, axis=2)), axis=2)
        pairs = _correlations(total[:, :, _ENVELOPE_SAMPLES:] - total[:, :, :-_ENVELOPE_SAMPLES])[
            :, *np.triu_indices(len(names), 1)
        ]
        checks["out_of_step"] = (pairs > _IN_STEP).mean(axis=1) < _LEAST_PAIRS_IN_STEP
    if len(names) >= 8:
        checks["not_one_heart"] = np.linalg.eigvalsh(_correlations(leads))[:, :-3].sum(
            axis=1
        ) > _MOST_BEYOND_DIPOLE * len(names)
    return checks


def _correlations(rows: np.ndarray) -> np.ndarray:
    centred = rows - rows.mean(axis=2, keepdims=True)
    centred /= np.linalg.norm(centred, axis=2, keepdims=True) + 1e-30
    return centred @ centred.swapaxes(1, 2)
