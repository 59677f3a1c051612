"""What the network sees: each lead high-passed, scaled by its own local spread, and compressed."""

import numpy as np

from biocore.dsp import highpass
from ecgen_eval.features.blocks import RATE

STRIDE = 32  # the network's input is a whole number of these
_HIGHPASS_HZ = 0.67
_PART = 160  # samples, 1.28 s; two neighbours hold a beat even at 25 per minute
_NEIGHBOURS = 4  # parts on each side that set the scale
_SCALED_SPREAD = 4.0
_LIMIT = 6.0
_LEAST_BEND = 1e-5  # of a part's level; a flat line or a bridged gap has less
_SPIKY_CREST = 2.2  # the 8-norm over the RMS; Gaussian noise has 1.8, and an ECG about 3
_QUIET_SHARE = 1 / 8  # of the spread of the spiky parts nearby
_LEAST_SPIKY_PARTS = 3  # a single artifact makes two


def condition(leads: np.ndarray) -> np.ndarray:
    """Turn band-limited (..., samples) into the network's float32 input, padded to whole strides."""
    n_samples = leads.shape[-1]
    rows = leads.reshape(-1, n_samples)
    filtered = highpass(rows, RATE, _HIGHPASS_HZ)
    spreads, is_spiky = _spreads(filtered)
    spreads[~_is_live(rows)] = 0
    filtered *= _between_parts(_local_gains(spreads, is_spiky), n_samples)
    scaled = filtered.astype(np.float32)
    conditioned = np.zeros((len(rows), -(-n_samples // STRIDE) * STRIDE), np.float32)
    np.divide(scaled, np.sqrt(1 + np.abs(scaled)), out=conditioned[:, :n_samples])
    conditioned.clip(-_LIMIT, _LIMIT, out=conditioned)
    return conditioned.reshape(*leads.shape[:-1], -1)


def _part_starts(n_samples: int) -> np.ndarray:
    """The last part takes what is left over."""
    return np.arange(max(1, round(n_samples / _PART))) * _PART


def _spreads(filtered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The 8-norm of each part, which follows its QRS, and whether the part has such a peak."""
    starts = _part_starts(filtered.shape[1])
    sizes = np.diff(starts, append=filtered.shape[1])
    powers = np.square(filtered)
    rms = np.sqrt(np.add.reduceat(powers, starts, axis=1) / sizes)
    np.square(np.square(powers, out=powers), out=powers)
    spreads = np.add.reduceat(powers, starts, axis=1) ** (1 / 8)
    return spreads, spreads / sizes ** (1 / 8) > _SPIKY_CREST * rms


def _is_live(rows: np.ndarray) -> np.ndarray:
    """Whether each part is more than a straight line, judged on every fourth sample."""
    starts = _part_starts(rows.shape[1]) // 4
    sparse = rows[:, ::4] - rows[:, :1]
    bends = np.zeros_like(sparse)
    bends[:, :-2] = np.abs(np.diff(sparse, 2))
    bends[:, starts - 1] = 0  # these two reach into the next part
    bends[:, starts - 2] = 0
    levels = np.add.reduceat(np.abs(sparse), starts, axis=1)
    return np.add.reduceat(bends, starts, axis=1) > _LEAST_BEND * levels


def _local_gains(spreads: np.ndarray, is_spiky: np.ndarray) -> np.ndarray:
    """A gain per part from a low quantile of the spreads nearby, which a wild stretch does not move.

    Flat parts are left out. So are quiet ones, or a pause would blow up the beats beside it.
    """
    n_parts = spreads.shape[1]
    partners = np.append(np.arange(1, n_parts), max(n_parts - 2, 0))
    is_larger = spreads >= spreads[:, partners]
    pair_is_spiky = np.where(is_larger, is_spiky, is_spiky[:, partners])
    pair_spreads = np.where(spreads > 0, np.maximum(spreads, spreads[:, partners]), 0)

    size = min(2 * _NEIGHBOURS + 1, n_parts)
    firsts = (np.arange(n_parts) - _NEIGHBOURS).clip(0, n_parts - size)
    nearby = firsts[:, None] + np.arange(size)
    candidates = pair_spreads[:, nearby]
    is_counted = candidates > 0
    if size >= _LEAST_SPIKY_PARTS:
        beat_spreads = np.sort(candidates * pair_is_spiky[:, nearby])[..., [-_LEAST_SPIKY_PARTS]]
        is_counted &= pair_is_spiky[:, nearby] | (candidates > _QUIET_SHARE * beat_spreads)
    ranked = np.sort(np.where(is_counted, candidates, np.inf))
    quartiles = np.take_along_axis(ranked, is_counted.sum(axis=2, keepdims=True) // 4, axis=2)
    return _SCALED_SPREAD / quartiles[..., 0]


def _between_parts(gains: np.ndarray, n_samples: int) -> np.ndarray:
    """A gain per sample, on straight lines from the middle of each part to that of the next."""
    ends = np.hstack([gains[:, :1], gains, gains[:, -1:]])
    ramps = np.diff(ends)[:, :, None] * (np.arange(_PART) / _PART)
    ramps += ends[:, :-1, None]
    return ramps.reshape(len(gains), -1)[:, _PART // 2 : _PART // 2 + n_samples]
