"""Statistics of filtered copies: how spiky they are, and how their size varies through the window."""

from typing import NamedTuple

import numpy as np

from biocore import SignalType
from biocore.compiled import kernel
from biosqi.indicators.batch import TINY, WindowBatch, shared
from biosqi.profiles import Band


class Copies(NamedTuple):
    """How a type is analysed. Its bands lie under ordinary devices' Nyquist rates, so the rate does not matter."""

    rate: float
    bands: tuple[
        Band, ...
    ]  # the waveform; the band in which its events stand out; a band where noise does
    moment_seconds: float
    moments_per_part: int


COPIES = {
    SignalType.ECG: Copies(100.0, ((0.8, 25.0), (5.0, 18.0), (22.0, 38.0)), 0.1, 16),
    SignalType.PPG: Copies(50.0, ((0.5, 8.0), (1.2, 5.0), (4.5, 9.0)), 0.2, 8),
    SignalType.EEG: Copies(100.0, ((1.0, 35.0), (0.5, 5.0), (22.0, 42.0)), 0.1, 10),
    SignalType.RESP: Copies(10.0, ((0.05, 2.0), (0.07, 0.8), (1.0, 3.0)), 0.5, 12),
    SignalType.GENERIC: Copies(100.0, ((0.5, 35.0),), 0.1, 10),
}


@shared
def describe(batch: WindowBatch, band: int) -> tuple[np.ndarray, np.ndarray]:
    """Return a copy's (rows, 6) shape statistics, as `_describe` lists them, and its power in each short moment."""
    copies = COPIES[batch.kind]
    copy, rate = batch.filtered(*copies.bands[band], copies.rate)
    return _describe(
        copy, rate, max(1, min(round(batch.seconds / copies.moment_seconds), copy.shape[1]))
    )


def part_powers(
    batch: WindowBatch, powers: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Group (..., moments) into parts about a cycle long; return their mean, least and greatest power."""
    n = powers.shape[-1]
    parts = max(1, round(n / COPIES[batch.kind].moments_per_part))
    starts = np.arange(parts) * n // parts
    total, least, greatest = (
        combine.reduceat(powers, starts, axis=-1) for combine in (np.add, np.minimum, np.maximum)
    )
    return total * (parts / n), least, greatest


@shared
def texture(batch: WindowBatch) -> np.ndarray:
    """Return (rows, 19 per band) descriptors; every power is a log ratio, so that none depends on the gain."""
    described = [describe(batch, band) for band in range(len(COPIES[batch.kind].bands))]
    shapes, powers = (np.array(part) for part in zip(*described, strict=True))
    mean, least, greatest = np.sort(part_powers(batch, powers), axis=-1)
    parts, moments = mean.shape[-1] - 1, powers.shape[-1] - 1
    levels = [
        np.sort(powers, axis=-1)[
            ..., [round(share * moments) for share in (0.05, 0.25, 0.5, 0.75)]
        ],
        mean[..., [0, parts // 2, max(parts - 1, 0), parts]],
        least[..., [parts // 2, parts]],
        greatest[..., [0, parts]],
    ]
    typical_peak = np.log(greatest[..., parts // 2, None] + TINY)
    ratios = np.log(np.concatenate(levels, axis=-1) + TINY) - typical_peak
    kurtoses, others = np.log(shapes[..., :2] + 1), np.sqrt(np.abs(shapes[..., 2:]))
    features = np.concatenate(
        [kurtoses, others, np.maximum(ratios, -12), typical_peak - typical_peak[0]], axis=-1
    )
    return features.transpose(1, 0, 2).reshape(batch.n_rows, -1)


def typical_rms(batch: WindowBatch) -> np.ndarray:
    """Return the filtered waveform's RMS in the median part of the window, relative to `batch.rms`."""
    mean = np.sort(part_powers(batch, describe(batch, 0)[1])[0], axis=-1)
    return np.sqrt(mean[:, mean.shape[1] // 2])


@kernel
def _describe(rows: np.ndarray, rate: float, n_moments: int) -> tuple[np.ndarray, np.ndarray]:
    """Kurtosis of the signal and of its slope, their skewness, zero crossings per second, and mean frequency."""
    n = rows.shape[1]
    shapes, powers = np.zeros((len(rows), 6)), np.zeros((len(rows), n_moments))
    bounds = np.empty(n_moments + 1, np.uint64)
    for k in range(n_moments + 1):
        bounds[k] = k * n // n_moments
    for row in range(len(rows)):
        x, later = rows[row], rows[row, 1:]
        x2, x3, x4, d2, d3, d4, crossings = 1e-30, 0.0, 0.0, 1e-30, 0.0, 0.0, 0
        for i in range(n - 1):
            v, d = np.float64(x[i]), np.float64(later[i] - x[i])
            x2, x3, x4 = x2 + v * v, x3 + v * v * v, x4 + v * v * v * v
            d2, d3, d4 = d2 + d * d, d3 + d * d * d, d4 + d * d * d * d
            crossings += (x[i] > 0) != (later[i] > 0)
        shapes[row, 0], shapes[row, 1] = n * x4 / (x2 * x2), n * d4 / (d2 * d2)
        shapes[row, 2], shapes[row, 3] = x3 / x2 * np.sqrt(n / x2), d3 / d2 * np.sqrt(n / d2)
        shapes[row, 4], shapes[row, 5] = crossings * rate / n, np.sqrt(d2 / x2) * rate / (2 * np.pi)
        for k in range(n_moments):
            total = np.float32(0.0)
            for i in range(bounds[k], bounds[k + 1]):
                total += x[i] * x[i]
            powers[row, k] = total / (bounds[k + 1] - bounds[k])
    return shapes, powers
