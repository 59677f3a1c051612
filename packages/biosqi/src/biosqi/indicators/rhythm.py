"""Whether a pulse or a breath keeps its rhythm underneath movements that are far larger."""

from typing import NamedTuple

import numpy as np

from biocore import SignalType
from biocore.compiled import kernel
from biosqi.indicators.batch import TINY, WindowBatch
from biosqi.indicators.beats import LOG_INTERVAL, beat_descriptors


class _Settings(NamedTuple):
    band: tuple[float, float]  # Hz
    rate: float  # of the copy
    fundamentals: tuple[float, float]  # Hz; a slower rhythm shows through its overtones
    cycle_seconds: float  # a typical one


_SETTINGS = {
    SignalType.PPG: _Settings((0.3, 4.5), 20.0, (0.85, 3.7), 0.8),
    SignalType.RESP: _Settings((0.05, 1.0), 5.0, (0.09, 1.0), 4.0),
}
_PADDING = 3  # bins of the spectrum per bin of an unpadded one


def rhythm_descriptors(batch: WindowBatch) -> np.ndarray:
    """Describe the strongest line in the levelled slope's spectrum, as (rows, 7).

    Logs of its three shares in `_strongest_line`; its log period, and how far that is from a typical one and from the
    detected beats'; and the window's log length, on which a line's sharpness depends.
    """
    settings = _SETTINGS[batch.kind]
    copy, rate = batch.filtered(*settings.band, settings.rate)
    slope = _levelled_slope(copy, max(1, round(settings.cycle_seconds * rate / 2)))
    length = _PADDING * round(rate / batch.resolution)
    spectrum = np.fft.rfft(slope, length, norm="forward")
    low, high = (max(_PADDING, round(hertz * length / rate)) for hertz in settings.fundamentals)
    lines = _strongest_line(spectrum.real**2 + spectrum.imag**2, low, high)
    log_period = np.log(length / lines[:, 3] / rate)
    return np.column_stack(
        [
            np.log(lines[:, :3] + 1e-3),
            log_period,
            np.square(log_period - np.log(settings.cycle_seconds)),
            np.sqrt(np.abs(log_period - beat_descriptors(batch)[:, LOG_INTERVAL])),
            np.full(batch.n_rows, np.log(batch.seconds)),
        ]
    )


@kernel
def _levelled_slope(rows: np.ndarray, reach: int) -> np.ndarray:
    """The slope over its own RMS within `reach` samples, so that every cycle counts alike."""
    n = rows.shape[1] - 1
    out, energy = np.empty((len(rows), n), np.float32), np.zeros(n + 1)
    for row in range(len(rows)):
        for i in range(n):
            out[row, i] = rows[row, i + 1] - rows[row, i]
            energy[i + 1] = energy[i] + out[row, i] * out[row, i]
        for i in range(n):
            start, stop = max(0, i - reach), min(n, i + reach + 1)
            out[row, i] /= np.sqrt(max(energy[stop] - energy[start], 0.0) / (stop - start) + TINY)
    return out


@kernel
def _strongest_line(power: np.ndarray, low: int, high: int) -> np.ndarray:
    """The power's share in the best line, in the best with its overtone and in the next best such; the second's bin."""
    n = power.shape[1]
    out, below, scores = (
        np.zeros((len(power), 4)),
        np.zeros(2 * max(n, high) + 2 * _PADDING),
        np.zeros(high + 1),
    )
    for row in range(len(power)):
        for k in range(len(below) - 1):
            below[k + 1] = below[k] + (power[row, k] if k < n else 0.0)
        best, total = low, below[-1] + TINY
        for k in range(low, high + 1):
            line = (below[k + _PADDING] - below[k + 1 - _PADDING]) / total
            scores[k] = line + (below[2 * k + _PADDING] - below[2 * k + 1 - _PADDING]) / total
            out[row, 0], best = max(out[row, 0], line), k if scores[k] > scores[best] else best
        for k in range(low, high + 1):
            if abs(k - best) > 2 * _PADDING:
                out[row, 2] = max(out[row, 2], scores[k])
        out[row, 1], out[row, 3] = scores[best], best
    return out
