"""How well the window repeats itself."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from biosqi.indicators.batch import TINY, WindowBatch, shared
from biosqi.indicators.copies import running_mean, upright_copies
from biosqi.indicators.indicator import Columns, Indicator, ramp
from biosqi.indicators.samples import fast_length

_ANY_RATE_BPM = (30.0, 240.0)
_SAMPLES_PER_FASTEST_CYCLE = 9
_NEARLY_AS_HIGH = 0.1  # a multiple of the period must beat it by this much
_LINE_BINS = 4  # the width of a spectral line, in a spectrum that is padded to twice its length


class Repeat(NamedTuple):
    """The best peak of each row's autocorrelation: its height, and its lag in s (0 for none)."""

    height: np.ndarray
    lag_seconds: np.ndarray


@shared
def best_repeat(batch: WindowBatch) -> Repeat:
    """Find the best autocorrelation peak at the expected rates."""
    slowest_bpm, fastest_bpm = batch.profile.expected_rate_bpm or _ANY_RATE_BPM
    slowest = slowest_bpm / 60
    fastest = fastest_bpm / 60
    band = (0.8 * slowest, 2.5 * fastest)
    (copy,), rate = batch.filtered((band,), _SAMPLES_PER_FASTEST_CYCLE * fastest)
    longest = max(1, min(round(rate / slowest), int(0.7 * copy.shape[1])))
    correlation = _autocorrelation(copy, longest + 2)

    before = correlation[:, :-2]
    here = correlation[:, 1:-1]
    after = correlation[:, 2:]
    is_peak = (before < here) & (here >= after)
    is_peak[:, : max(2, int(rate / fastest)) - 1] = False
    slope = before - after
    shift = 0.5 * slope / np.where(is_peak, (before - here) + (after - here), -np.inf)
    # A peak counts only by as much as it rises from before it: a drift correlates at every lag.
    trough = np.maximum(np.minimum.accumulate(before, axis=1), 0)
    heights = np.where(is_peak, here - 0.25 * slope * shift - trough, 0)

    is_high = heights * (1 + _NEARLY_AS_HIGH) >= heights.max(axis=1, keepdims=True)
    first_high = is_high.argmax(axis=1)
    chosen = (np.arange(batch.n_rows), first_high)
    height = np.minimum(np.maximum(heights[chosen], 0), 1, dtype=np.float64)
    return Repeat(height, (height > 0) * (first_high + 1 + shift[chosen]) / rate)


def strongest_line(batch: WindowBatch) -> list[np.ndarray]:
    """Describe a rhythm that goes on underneath movements which are far larger.

    Returns:
        For the levelled slope's spectrum: the strongest line's share of the power, the largest
        share of a line with its overtone, and the log frequency of that.
    """
    copies = upright_copies(batch)
    slope = copies.waveform[:, 2::2] - copies.waveform[:, :-2:2]
    cycle = batch.profile.filters.cycle_seconds * copies.rate / 2
    slope /= np.sqrt(running_mean(slope * slope, round(0.2 * cycle)) + np.float32(TINY))

    padded = np.zeros((batch.n_rows, fast_length(max(2 * slope.shape[1], 4 * cycle))), np.float32)
    padded[:, : slope.shape[1]] = slope
    power = np.square(np.abs(np.fft.rfft(padded, norm="forward")))
    below = power.cumsum(axis=1)
    lines = (below[:, _LINE_BINS:] - below[:, :-_LINE_BINS]) / (below[:, -1:] + np.float32(TINY))
    overtones = lines[:, _LINE_BINS // 2 :: 2]
    slowest = round(padded.shape[1] / cycle) - _LINE_BINS // 2
    pairs = (lines[:, : overtones.shape[1]] + overtones)[:, slowest:]
    frequency = (pairs.argmax(axis=1) + slowest + _LINE_BINS // 2) / padded.shape[1]
    return [lines[:, slowest:].max(axis=1), pairs.max(axis=1), np.log(frequency * cycle)]


def _autocorrelation(rows: np.ndarray, n_lags: int) -> np.ndarray:
    """The correlation of the two overlapping parts of each row, at each lag from 0 on."""
    n_rows, n_samples = rows.shape
    padded = np.zeros((n_rows, n_samples + n_lags), np.float32)
    padded[:, :n_samples] = rows
    row_stride, sample_stride = padded.strides
    strides = (row_stride, sample_stride, sample_stride)
    shifted = as_strided(padded, (n_rows, n_lags, n_samples), strides)
    products = np.vecdot(shifted, shifted[:, :1])

    energy = products[:, :1]
    head = padded[:, :n_lags]
    tail = padded[:, n_samples - 1 :: -1][:, :n_lags]
    without_head = energy - _energy_before(head)
    without_tail = energy - _energy_before(tail)
    return products / (np.sqrt(np.abs(without_head * without_tail)) + 1e-4 * energy + 1e-20)


def _energy_before(rows: np.ndarray) -> np.ndarray:
    squares = rows * rows
    return squares.cumsum(axis=1) - squares


def _periodicity(batch: WindowBatch) -> Columns:
    height, lag = best_repeat(batch)
    return {
        "value": height,
        "quality": ramp(height, 0.0, 0.95),
        "lag_samples": np.rint(lag * batch.sample_rate),
        "rate_bpm": 60 / np.where(lag > 0, lag, np.inf),
    }


PERIODICITY_AUTOCORRELATION = Indicator("periodicity_autocorrelation", "aperiodicity", _periodicity)
