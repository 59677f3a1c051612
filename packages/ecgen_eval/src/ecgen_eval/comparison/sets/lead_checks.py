"""Whether a recording's leads belong together. All take `coarse` (N, leads, samples)."""

from collections.abc import Sequence

import numpy as np

from biocore.leads import LIMB_LEADS, standard_lead

MOST_LAW_ERROR = 0.1  # RMS, against that of the limb leads
_LEAST_KURTOSIS = 6.0  # of the slopes; noise has 3, and a lead with a clear QRS 10 to 30
_ENVELOPE_SAMPLES = 12
_IN_STEP = 0.4  # correlation of two leads' slope envelopes
_MOST_PAIRS_OUT_OF_STEP = 0.1  # so one stray lead in twelve is enough to fail
_MOST_BEYOND_DIPOLE = 0.15  # share of the variance beyond three directions


def lead_faults(leads: np.ndarray, names: Sequence[str]) -> dict[str, np.ndarray]:
    """Return, for each check that these leads allow, which recordings fail it.

    Noise fails none of them: it has no beats that could disagree.
    """
    shows_beats = leads_with_beats(leads)
    is_ecg = shows_beats.mean(axis=1) >= 0.5
    faults = {}
    if len(_limb_rows(names)) > 2:
        faults["breaks_limb_laws"] = is_ecg & (limb_law_error(leads, names) > MOST_LAW_ERROR)
    if len(names) > 1:
        faults["out_of_step"] = is_ecg & _are_out_of_step(leads, shows_beats)
    if len(names) >= 8:
        beyond_dipole = np.linalg.eigvalsh(correlations(leads))[:, :-3].sum(axis=1)
        faults["not_one_heart"] = is_ecg & (beyond_dipole > _MOST_BEYOND_DIPOLE * len(names))
    return faults


def leads_with_beats(leads: np.ndarray) -> np.ndarray:
    """Return which leads have the brief, steep slopes of QRS complexes, (N, leads)."""
    squared_slopes = np.square(np.diff(leads, axis=2))
    variance = squared_slopes.mean(axis=2)
    return np.square(squared_slopes).mean(axis=2) > _LEAST_KURTOSIS * np.square(variance)


def limb_law_error(leads: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """Return the part of each recording's limb leads that breaks Einthoven and Goldberger."""
    rows = _limb_rows(names)
    if len(rows) <= 2:
        return np.zeros(len(leads))
    weights = np.array([LIMB_LEADS[standard_lead(names[row]) or ""] for row in rows])
    limbs = leads[:, rows]
    unexplained = limbs - weights @ np.linalg.pinv(weights) @ limbs
    return np.linalg.norm(unexplained, axis=(1, 2)) / (np.linalg.norm(limbs, axis=(1, 2)) + 1e-30)


def correlations(rows: np.ndarray) -> np.ndarray:
    """Return `np.corrcoef` of each recording, (N, leads, leads), with 0 for a flat lead."""
    centred = rows - rows.mean(axis=2, keepdims=True)
    centred /= np.linalg.norm(centred, axis=2, keepdims=True) + 1e-30
    return centred @ centred.swapaxes(1, 2)


def _limb_rows(names: Sequence[str]) -> list[int]:
    return [row for row, name in enumerate(names) if standard_lead(name) in LIMB_LEADS]


def _are_out_of_step(leads: np.ndarray, shows_beats: np.ndarray) -> np.ndarray:
    """A lead whose T wave dwarfs its QRS says nothing about timing, and is left out."""
    path = np.cumsum(np.abs(np.diff(leads, axis=2)), axis=2)
    envelopes = path[:, :, _ENVELOPE_SAMPLES:] - path[:, :, :-_ENVELOPE_SAMPLES]
    is_judged = np.triu(shows_beats[:, :, None] & shows_beats[:, None, :], k=1)
    is_apart = is_judged & (correlations(envelopes) < _IN_STEP)
    return is_apart.sum(axis=(1, 2)) > _MOST_PAIRS_OUT_OF_STEP * is_judged.sum(axis=(1, 2))
