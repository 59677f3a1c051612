"""The learned indicator: how far the network trusts the waveform."""

import numpy as np

from biosqi.indicators.batch import WindowBatch, shared
from biosqi.indicators.descriptors import describe
from biosqi.indicators.indicator import Columns, Indicator, logistic
from biosqi.indicators.network import PURPOSES, LogOdds, load_network

# Keeps the quality nearly linear in the log odds, so that a logistic sum can undo the map.
_SOFTNESS = 4.0


@shared
def log_odds(batch: WindowBatch) -> LogOdds | None:
    """Return the network's outputs, or `None` for a type that has no network."""
    name = batch.profile.traits.network
    return None if name is None else load_network(name)(describe(batch))


def trust_quality(log_odds_usable: np.ndarray) -> np.ndarray:
    """Map the network's log odds that something is usable to a quality."""
    return logistic(log_odds_usable / _SOFTNESS)


def window_trust(batch: WindowBatch, purpose: str) -> np.ndarray:
    """Return how far the network trusts each row for `purpose`; the type must have a network."""
    outputs = log_odds(batch)
    assert outputs is not None
    return trust_quality(outputs.window[:, PURPOSES.index(purpose)])


def _trust(batch: WindowBatch) -> Columns | None:
    outputs = log_odds(batch)
    if outputs is None:
        return None
    for_shape, _ = outputs.window.T
    return {"value": for_shape, "quality": window_trust(batch, "shape")}


WAVEFORM_TRUST = Indicator(
    "waveform_trust", "distortion", _trust, needs="this type is checked for technical faults only"
)
