"""Swapped limb electrodes.

A swap mirrors the heart's vectors in the frontal plane and leaves the chest leads alone. So each
mirror is undone in turn, and a small fitted model says which picture looks most like a heart.
"""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from biocore.leads import standard_lead
from ecgen_eval.features.classification.labels import BeatClass
from ecgen_eval.features.engine.frontal_plane import frontal_vectors, lead_directions, wave_sizes
from ecgen_eval.features.engine.measurement import Measurement

# Each swap inverts the lead between its two electrodes, which points this many degrees.
SWAPS = {"LA/RA": 0, "RA/LL": 60}
_NAMES = np.array([None, *SWAPS], object)
_CHEST_LEADS = ("V2", "V6")
# A wave that is this share of the QRS's size has half a vote: the P, QRS and T.
_HALF_VOTE = np.array([0.0005, 0.2, 0.004])


def find_swaps(batch: Measurement) -> np.ndarray:
    """Return each recording's swap, or `None`. Paced and ventricular rhythms are not judged."""
    if lead_directions(batch.lead_names).any(axis=1).sum() < 2:
        return np.full(len(batch), None)
    model = _model()
    scores = (swap_features(wave_sizes(batch), batch.lead_names) * model["weights"]).sum(axis=2)
    scores[:, 0] += model["margin"]  # most recordings have no swap
    is_conducted = batch.dominant_class <= BeatClass.S
    return _NAMES[scores.argmax(axis=1) * is_conducted]


def swap_features(sizes: np.ndarray, lead_names: Sequence[str]) -> np.ndarray:
    """Describe the recordings as they are, and with each of `SWAPS` undone.

    Args:
        sizes: (N, 3, leads), from `wave_sizes`.
        lead_names: One per lead.

    Returns:
        (N, 1 + swaps, features): each wave's direction, alone and times its chest leads.
    """
    vectors = np.nan_to_num(frontal_vectors(sizes, lead_directions(lead_names)))  # (N, 3)
    _, qrs_sizes, _ = np.abs(vectors).T
    half_votes = _HALF_VOTE * np.where(qrs_sizes > 0, qrs_sizes, 1)[:, None]
    directions = vectors / (np.abs(vectors) + half_votes)
    mirrors = -np.exp(2j * np.radians(list(SWAPS.values())))
    undone = np.concatenate([directions[:, None], mirrors[:, None] * directions.conj()[:, None]], 1)

    standard_names = [standard_lead(name) for name in lead_names]
    terms = [undone, undone**2]
    for lead in _CHEST_LEADS:
        chest = np.zeros_like(half_votes)
        if lead in standard_names:
            chest = np.nan_to_num(sizes[:, :, standard_names.index(lead)])
        terms.append(undone * (chest / (np.abs(chest) + half_votes))[:, None])
    return np.concatenate(terms, axis=2).view(np.float64)  # real and imaginary parts


@cache
def _model() -> dict:
    return json.loads((files("ecgen_eval") / "models" / "electrode_swap.json").read_bytes())
