"""What the network sees: each lead high-passed, scaled by its own local spread, and compressed."""

import math

import numpy as np

from biocore.compiled import kernel
from biocore.dsp import highpass
from ecgen_eval.features.blocks import RATE

STRIDE = 32  # the network's input is a whole number of these
_HIGHPASS_HZ = 0.67
_PART = 160  # samples, 1.28 s; two neighbours hold a beat even at 25 per minute
_NEIGHBOURS = 4  # parts on each side that set the scale
_SCALED_SPREAD = 4.0
_LIMIT = np.float32(6)
_LEAST_BEND = 1e-5  # of a part's level; a flat line or a bridged gap has less
_SPIKY_CREST = 2.2  # the 8-norm over the RMS; Gaussian noise has 1.8, and an ECG about 3
_QUIET_SHARE = 1 / 8  # of the spread of the spiky parts nearby
_LEAST_SPIKY_PARTS = 3  # a single artifact makes two


def condition(leads: np.ndarray) -> np.ndarray:
    """Turn band-limited (..., samples) into the network's input, padded to whole strides."""
    n_samples = leads.shape[-1]
    rows = np.ascontiguousarray(leads, np.float64).reshape(-1, n_samples)
    filtered = highpass(rows, RATE, _HIGHPASS_HZ)
    gains = _local_gains(*_spreads(rows, filtered))
    conditioned = np.zeros((len(rows), math.ceil(n_samples / STRIDE) * STRIDE), np.float32)
    _scale_and_compress(filtered, gains, conditioned)
    return conditioned.reshape(*leads.shape[:-1], -1)


def _spreads(rows: np.ndarray, filtered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The 8-norm of each part, which follows its QRS, and whether the part has such a peak.

    The norm is 0 where the lead is flat or a bridged gap.
    """
    n_parts = max(1, round(rows.shape[1] / _PART))
    edges = np.arange(n_parts + 1) * _PART
    edges[-1] = rows.shape[1]  # the last part takes what is left over
    squares, eighth_powers = np.zeros((2, len(rows), n_parts))
    _sum_powers(rows, filtered, edges, squares, eighth_powers)
    sizes = edges[1:] - edges[:-1]
    spreads = eighth_powers ** (1 / 8)
    return spreads, spreads / sizes ** (1 / 8) > _SPIKY_CREST * np.sqrt(squares / sizes)


@kernel
def _sum_powers(
    rows: np.ndarray,
    filtered: np.ndarray,
    edges: np.ndarray,
    squares: np.ndarray,
    eighth_powers: np.ndarray,
) -> None:
    """Fill in the sums for each part that is more than a straight line."""
    for row in range(len(rows)):
        for part in range(len(edges) - 1):
            raw = rows[row, edges[part] : edges[part + 1]]
            samples = filtered[row, edges[part] : edges[part + 1]]
            bend = level = second = eighth = 0.0
            for i in range(len(raw) - 2):
                bend += abs(raw[i] - 2 * raw[i + 1] + raw[i + 2])
                level += abs(raw[i] - rows[row, 0])
                square = samples[i + 1] * samples[i + 1]
                second += square
                eighth += square * square * square * square
            if bend > _LEAST_BEND * level:
                squares[row, part] = second
                eighth_powers[row, part] = eighth


def _local_gains(spreads: np.ndarray, is_spiky: np.ndarray) -> np.ndarray:
    """A gain per part from a low quantile of the spreads nearby, which no wild stretch moves.

    Flat parts are left out. So are quiet ones, or a pause would blow up the beats beside it.
    """
    n_parts = spreads.shape[1]
    partners = np.append(np.arange(1, n_parts), max(n_parts - 2, 0))
    is_larger = spreads >= spreads[:, partners]
    pair_is_spiky = np.where(is_larger, is_spiky, is_spiky[:, partners])
    pair_spreads = np.where(spreads > 0, np.maximum(spreads, spreads[:, partners]), 0)

    size = min(2 * _NEIGHBOURS + 1, n_parts)
    nearby = np.arange(n_parts - size + 1)[:, None] + np.arange(size)
    candidates = pair_spreads[:, nearby]
    is_counted = candidates > 0
    if size >= _LEAST_SPIKY_PARTS:
        beat_spreads = np.sort(candidates * pair_is_spiky[:, nearby])[..., [-_LEAST_SPIKY_PARTS]]
        is_counted &= pair_is_spiky[:, nearby] | (candidates > _QUIET_SHARE * beat_spreads)
    ranked = np.sort(np.where(is_counted, candidates, np.inf))
    quartiles = np.take_along_axis(ranked, is_counted.sum(axis=2, keepdims=True) // 4, axis=2)
    # The parts near an end share the outermost neighbourhood.
    gains = _SCALED_SPREAD / quartiles[..., 0]
    return gains.take(np.arange(n_parts) - _NEIGHBOURS, axis=1, mode="clip")


@kernel
def _scale_and_compress(filtered: np.ndarray, gains: np.ndarray, out: np.ndarray) -> None:
    """The gain runs in a straight line from the middle of each part to the middle of the next."""
    last = gains.shape[1] - 1
    for row in range(len(filtered)):
        for part in range(last + 2):
            start = part * _PART - _PART // 2 if part else 0
            stop = part * _PART + _PART // 2 if part <= last else filtered.shape[1]
            gain = gains[row, part - 1 if part else 0]
            step = (gains[row, part if part <= last else last] - gain) / _PART
            samples = filtered[row, start:stop]
            compressed = out[row, start:stop]
            for i in range(len(samples)):
                scaled = np.float32(samples[i] * (gain + i * step))
                scaled /= np.sqrt(np.float32(1) + abs(scaled))
                scaled = _LIMIT if scaled > _LIMIT else scaled
                compressed[i] = -_LIMIT if scaled < -_LIMIT else scaled
