"""Two independent detectors of beats or breaths.

Peaks are (rows, most peaks) samples of the filtered copies, padded with -1.
"""

import numpy as np

from biocore.compiled import kernel
from biocore.dsp import find_peaks, snap_to_maximum
from biosqi.indicators.batch import WindowBatch, shared
from biosqi.indicators.copies import cycle_edges, half_frames, upright_copies
from biosqi.profiles.traits import Beats

_HEIGHT_SHARE = 0.38  # of the neighbouring peaks
_ABOVE_QUIET = 3.4  # a QRS stands this far over the RMS of the quietest quarter; noise seldom does
_FASTEST_BPM = 220.0  # for a profile that expects no rate


def beat_settings(batch: WindowBatch) -> Beats:
    """Return the settings of a batch whose type has beats or breaths."""
    assert batch.profile.beats is not None
    return batch.profile.beats


def detection_copy(batch: WindowBatch) -> np.ndarray:
    """Return the copy in which the beats are sought."""
    copies = upright_copies(batch)
    return copies.events if beat_settings(batch).are_spikes else copies.waveform


@shared
def prominence_peaks(batch: WindowBatch) -> np.ndarray:
    """Return the peaks of the band-passed amplitude."""
    copy = detection_copy(batch)
    height = _HEIGHT_SHARE * _peak_level(batch, copy)
    if beat_settings(batch).are_spikes:
        powers = np.sort(half_frames(batch).events_power, axis=1)
        quiet_power = powers[:, powers.shape[1] // 4, None]
        height = np.maximum(height, _ABOVE_QUIET * np.sqrt(quiet_power))
    return find_peaks(copy, height, _least_distance(batch))


@shared
def slope_energy(batch: WindowBatch) -> np.ndarray:
    """Return the integrated squared slope, after Pan and Tompkins; of waves, only rises count."""
    settings = beat_settings(batch)
    copy = detection_copy(batch)
    reach = max(1, round(settings.slope_seconds * upright_copies(batch).rate / 2))
    slope = copy[:, 2:] - copy[:, :-2]
    if not settings.are_spikes:
        np.maximum(slope, 0, out=slope)
    squares = np.zeros((batch.n_rows, copy.shape[1] + 2 * reach), np.float32)
    np.square(slope, out=squares[:, reach + 1 : -reach - 1])
    energy = np.zeros_like(copy)
    _add_triangle(squares, reach, energy)
    return energy


@shared
def slope_peaks(batch: WindowBatch) -> np.ndarray:
    """Return the peaks of `slope_energy`."""
    energy = slope_energy(batch)
    height = beat_settings(batch).energy_share * _peak_level(batch, energy)
    return find_peaks(energy, height, _least_distance(batch))


@shared
def energy_peaks(batch: WindowBatch) -> np.ndarray:
    """Return the `slope_peaks`, snapped to the signal's extremum."""
    reach = round(beat_settings(batch).snap_seconds * upright_copies(batch).rate)
    return snap_to_maximum(detection_copy(batch), slope_peaks(batch), reach)


def refine(rows: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    """Return the top of the parabola through each peak and its neighbours; padding stays -1."""
    n_rows, n_samples = rows.shape
    at = peaks + np.arange(0, n_rows * n_samples, n_samples)[:, None]
    before = rows.take(at - 1, mode="clip")
    here = rows.take(at, mode="clip")
    after = rows.take(at + 1, mode="clip")
    is_top = (before < here) & (here >= after) & (peaks > 0) & (peaks < n_samples - 1)
    curvature = np.where(is_top, (before - here) + (after - here), -np.inf)
    return peaks + 0.5 * (before - after) / curvature


def _least_distance(batch: WindowBatch) -> int:
    expected = batch.profile.expected_rate_bpm or batch.profile.traits.expected_rate_bpm
    fastest_bpm = max(expected) if expected else _FASTEST_BPM
    return max(1, int(0.95 * upright_copies(batch).rate * 60 / fastest_bpm))


def _peak_level(batch: WindowBatch, rows: np.ndarray) -> np.ndarray:
    """Each cycle's maximum, held near the typical one, so no spike or pause sets a threshold."""
    maxima = np.maximum.reduceat(rows, cycle_edges(batch, rows.shape[1])[:-1], axis=1)
    typical = np.sort(maxima, axis=1)[:, (maxima.shape[1] - 1) // 2, None]
    return np.minimum(np.maximum(maxima, 0.6 * typical), typical)


@kernel
def _add_triangle(padded: np.ndarray, reach: int, out: np.ndarray) -> None:
    """Add to `out` the sum of the `padded` rows under a triangular window."""
    for row in range(len(out)):
        for shift in range(2 * reach + 1):
            weight = np.float32(reach + 1 - abs(shift - reach))
            for i in range(np.uint64(out.shape[1])):
                out[row, i] += weight * padded[row, i + np.uint64(shift)]
