"""Two independent detectors of beats or breaths. Peaks are (rows, most) samples of a filtered copy, padded with -1."""

from typing import NamedTuple

import numpy as np

from biocore import SignalType
from biocore.compiled import kernel
from biocore.dsp import find_peaks, snap_to_maximum
from biosqi.indicators.batch import WindowBatch, shared
from biosqi.indicators.texture import COPIES, describe
from biosqi.profiles import PROFILES


class _Settings(NamedTuple):
    band: int  # of the type's copies
    integration_seconds: float
    part_seconds: float  # long enough to hold an event at the slowest usual rate
    energy_share: float  # of the local peak energy
    snap_seconds: float


_SETTINGS = {
    SignalType.ECG: _Settings(1, 0.1, 2.0, 0.11, 0.07),
    SignalType.PPG: _Settings(0, 0.1, 2.0, 0.1, 0.18),
    SignalType.RESP: _Settings(1, 0.5, 10.0, 0.12, 0.5),
}
_HEIGHT_SHARE = 0.38
_ABOVE_QUIET = 3.6  # a QRS stands this far over the RMS of the quietest quarter of the window; noise seldom does


@shared
def upright(batch: WindowBatch) -> tuple[np.ndarray, float]:
    """Return the detectors' copy in its stronger polarity, and its rate."""
    kind = batch.kind
    copy, rate = batch.filtered(*COPIES[kind].bands[_SETTINGS[kind].band], COPIES[kind].rate)
    shapes = describe(batch, _SETTINGS[kind].band)[0]
    # A pulse or a breath rises faster than it falls; a QRS is simply one-sided.
    asymmetry = shapes[:, 2] if kind is SignalType.ECG else shapes[:, 3] + 0.4 * shapes[:, 2]
    return copy * np.where(asymmetry < 0, np.float32(-1), np.float32(1))[:, None], rate


@shared
def prominence_peaks(batch: WindowBatch) -> np.ndarray:
    """Return the peaks of the band-passed amplitude."""
    copy, rate = upright(batch)
    height = _HEIGHT_SHARE * _local_level(batch, copy)
    if batch.kind is SignalType.ECG:
        powers = np.sort(describe(batch, 1)[1], axis=1)
        height = np.maximum(height, _ABOVE_QUIET * np.sqrt(powers[:, powers.shape[1] // 4, None]))
    return find_peaks(copy, height, _least_distance(batch, rate))


@shared
def slope_peaks(batch: WindowBatch) -> tuple[np.ndarray, np.ndarray]:
    """Return the integrated squared slope (after Pan and Tompkins) and its peaks."""
    copy, rate = upright(batch)
    settings, rising_only = (
        _SETTINGS[batch.kind],
        batch.kind is not SignalType.ECG,
    )
    energy = _slope_energy(
        copy, max(1, round(settings.integration_seconds * rate / 2)), rising_only
    )
    return energy, find_peaks(
        energy, settings.energy_share * _local_level(batch, energy), _least_distance(batch, rate)
    )


@shared
def energy_peaks(batch: WindowBatch) -> np.ndarray:
    """Return the slope's peaks, snapped to the signal's extremum."""
    copy, rate = upright(batch)
    return snap_to_maximum(
        copy, slope_peaks(batch)[1], round(_SETTINGS[batch.kind].snap_seconds * rate)
    )


def _least_distance(batch: WindowBatch, rate: float) -> int:
    expected = batch.profile.expected_rate_bpm or PROFILES[batch.kind].expected_rate_bpm or (0, 220)
    return max(1, int(0.95 * rate * 60 / expected[1]))


def _local_level(batch: WindowBatch, rows: np.ndarray) -> np.ndarray:
    """Each part's maximum, held near the typical one so that neither a spike nor a pause sets the threshold."""
    parts = max(1, round(batch.seconds / _SETTINGS[batch.kind].part_seconds))
    maxima = np.maximum.reduceat(rows, np.arange(parts) * rows.shape[1] // parts, axis=1).astype(
        np.float64
    )
    typical = np.sort(maxima, axis=1)[:, (parts - 1) // 2, None]
    return np.minimum(np.maximum(maxima, 0.6 * typical), typical)


@kernel
def _slope_energy(rows: np.ndarray, reach: int, rising_only: bool) -> np.ndarray:
    n, least = rows.shape[1], np.float32(0.0 if rising_only else -np.inf)
    energy, squares = np.zeros_like(rows), np.zeros(n + 2 * reach, np.float32)
    for row in range(len(rows)):
        before, after, inner, out = rows[row], rows[row, 2:], squares[reach + 1 :], energy[row]
        for i in range(n - 2):
            slope = after[i] - before[i]
            slope = slope if slope > least else least
            inner[i] = slope * slope
        for shift in range(2 * reach + 1):
            shifted, weight = squares[shift:], np.float32(reach + 1 - abs(shift - reach))
            for i in range(n):
                out[i] += weight * shifted[i]
    return energy
