"""The learned indicator and the cause of a failure: two small networks per type, over the same descriptors."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from biocore import SignalType
from biocore.compiled import kernel
from biosqi.indicators.batch import TINY, WindowBatch, shared
from biosqi.indicators.beats import agreement, beat_descriptors
from biosqi.indicators.indicator import Columns, Indicator
from biosqi.indicators.periodicity import best_repeat
from biosqi.indicators.rhythm import rhythm_descriptors
from biosqi.indicators.spectral import mains_to_signal
from biosqi.indicators.texture import texture

# From the baseline to the top of the analysed band.
_BAND_EDGES = {
    SignalType.ECG: (0, 0.25, 0.55, 1, 2, 3.5, 5, 8, 12, 17, 23, 30, 40),
    SignalType.PPG: (0, 0.25, 0.5, 0.8, 1.2, 1.7, 2.4, 3.3, 4.5, 6, 8, 10),
    SignalType.EEG: (0, 0.25, 0.55, 1, 2, 4, 7.5, 13, 18, 25, 33, 43),
    SignalType.RESP: (0, 0.03, 0.06, 0.12, 0.2, 0.3, 0.45, 0.7, 1, 1.5, 2.5, 4),
    SignalType.GENERIC: (0, 0.1, 0.5, 2, 5, 12, 25, 45),
}
_SHARES_OF_NYQUIST = np.linspace(0, 1, 9)
_SOFTNESS = 4.0  # keeps the quality nearly linear in the log odds, so that the logistic sum can undo the map


@dataclass(frozen=True)
class Network:
    """One hidden layer of rectified units; the inputs' standardisation is folded into its weights."""

    hidden_weights: np.ndarray  # (inputs, units)
    hidden_bias: np.ndarray
    output_weights: np.ndarray  # (outputs, units)
    output_bias: np.ndarray
    outputs: tuple[str, ...]

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Network:
        """Rebuild from the JSON form."""
        arrays = {
            key: np.array(value, np.float32) for key, value in stored.items() if key != "outputs"
        }
        return cls(**arrays, outputs=tuple(stored["outputs"]))

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """Return the logits, (rows, outputs)."""
        return _forward(
            inputs, self.hidden_weights, self.hidden_bias, self.output_weights, self.output_bias
        )


@shared
def descriptors(batch: WindowBatch) -> np.ndarray:
    """Return the networks' input, float32 (rows, descriptors). None depends on gain, offset or polarity."""
    kind = batch.kind
    powers = batch.band_powers((*_BAND_EDGES[kind], np.inf))
    signal = powers[:, 2:-1].sum(axis=1, keepdims=True) + TINY
    # Noise above the band matters only once it rivals the signal; below that it would just tell the file's rate.
    beyond = np.log1p(np.column_stack([powers[:, -1:] / signal, mains_to_signal(batch)]))
    parts = [
        np.log(powers[:, :-1] / signal + 1e-4),
        beyond,
        texture(batch),
        best_repeat(batch)[0][:, None],
    ]
    if kind is SignalType.GENERIC:
        eighths = batch.band_powers(tuple(_SHARES_OF_NYQUIST * batch.sample_rate / 2))
        parts.append(np.log(eighths / (eighths.sum(axis=1, keepdims=True) + TINY) + 1e-4))
    elif kind is not SignalType.EEG:
        parts += [
            beat_descriptors(batch),
            agreement(batch)[:, 2:],
            np.log1p(agreement(batch)[:, :2] / batch.seconds),
        ]
    if kind in (SignalType.PPG, SignalType.RESP):
        parts.append(rhythm_descriptors(batch))
    return np.clip(np.hstack(parts), -20, 20).astype(np.float32)


@cache
def networks(signal_type: SignalType) -> dict[str, Network]:
    """Return the shipped `trust` and `cause` networks of a type."""
    stored = json.loads(
        (files("biosqi") / "models" / f"{signal_type.value}_networks.json").read_bytes()
    )
    return {name: Network.from_dict(stored[name]) for name in ("trust", "cause")}


def trust_quality(log_odds: np.ndarray) -> np.ndarray:
    """Map the trust network's output to a quality."""
    return 0.5 + 0.5 * np.tanh(log_odds / (2 * _SOFTNESS))


def _trust(batch: WindowBatch) -> Columns:
    log_odds = networks(batch.kind)["trust"](descriptors(batch))[:, 0]
    return {"value": log_odds, "quality": trust_quality(log_odds)}


@kernel
def _forward(
    inputs: np.ndarray,
    weights: np.ndarray,
    bias: np.ndarray,
    output_weights: np.ndarray,
    output_bias: np.ndarray,
) -> np.ndarray:
    """Not a matrix product, whose rounding would depend on how many rows happen to share the batch."""
    out, hidden = np.empty((len(inputs), len(output_bias))), np.empty(len(bias), np.float32)
    for row in range(len(inputs)):
        for unit in range(len(bias)):
            hidden[unit] = bias[unit]
        for i in range(inputs.shape[1]):
            value = inputs[row, i]
            for unit in range(len(bias)):
                hidden[unit] += value * weights[i, unit]
        for k in range(len(output_bias)):
            total = output_bias[k]
            for unit in range(len(bias)):
                total += output_weights[k, unit] * (
                    hidden[unit] if hidden[unit] > 0 else np.float32(0.0)
                )
            out[row, k] = total
    return out


WAVEFORM_TRUST = Indicator("waveform_trust", "distortion", _trust)
