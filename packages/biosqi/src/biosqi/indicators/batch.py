"""A block of equally long windows, with the faults and the spectrum that the indicators share."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any

import numpy as np

from biocore.compiled import kernel
from biocore.dsp import bridge_gaps
from biocore.types import check_rate
from biosqi.indicators import faults
from biosqi.indicators.samples import fast_length, standardise
from biosqi.profiles import SignalProfile
from biosqi.profiles.traits import Band

TINY = 1e-12  # of a window's unit power: keeps ratios finite when a band is empty
_LARGEST = 1e30  # beyond this a value is no measurement, but a file's stand-in for a missing one
_LEAST_CONSTANT = 6  # samples: fewer may be equal by chance


def shared[Result](measure: Callable[[WindowBatch], Result]) -> Callable[[WindowBatch], Result]:
    """Make `measure` run once per batch, however many indicators ask for it."""

    @wraps(measure)
    def measure_once(batch: WindowBatch) -> Result:
        if measure not in batch.memo:
            batch.memo[measure] = measure(batch)
        return batch.memo[measure]

    return measure_once


class WindowBatch:
    """One channel's window per row. All that is derived is at unit RMS, so gain cannot matter.

    Args:
        rows: float64 (rows, samples), which the batch may overwrite.
        sample_rate: Hz.
        profile: What the rows are.
        unit_sizes: Each row's unit in the type's standard one (mV or mmHg); NaN if it is unknown.

    Attributes:
        frame_edges: The sample at which each frame starts, and then the rows' length.
        samples: The standardised rows and their moments.
        missing: The share of each row that is missing; `flat` and `clipped` are likewise.
        frames_lost: The share of each frame that is missing or flat, (rows, frames).
        frames_clipped: The share of each frame that is clipped.
        stretches: The (row, start, stop, mark) of each missing, flat or clipped stretch.
    """

    def __init__(
        self, rows: np.ndarray, sample_rate: float, profile: SignalProfile, unit_sizes: np.ndarray
    ) -> None:
        self.rows = rows
        self.sample_rate = check_rate(sample_rate)
        self.profile = profile
        self.unit_sizes = unit_sizes
        self.n_rows, self.n_samples = rows.shape
        self.seconds = self.n_samples / sample_rate
        self.memo: dict[Any, Any] = {}

        n_frames = round(self.seconds / profile.filters.frame_seconds)
        self.n_frames = min(max(n_frames, 1), self.n_samples)
        self.frame_edges = even_edges(self.n_samples, self.n_frames)

        self._scan_samples()
        padded = self.samples.padded
        self._resolution = sample_rate / padded.shape[1]
        # With the default norm NumPy leaves float32, at nine times the time.
        self._spectrum = np.fft.rfft(padded, norm="forward")
        self._power_below = np.empty((self.n_rows, self._spectrum.shape[1] + 1))
        _accumulate_power(self._spectrum, self._power_below)

    def band_powers(self, edges: tuple[float, ...]) -> np.ndarray:
        """Return the share of each row's variance between successive `edges` in Hz."""
        bins = _bins(edges, self._resolution, self._spectrum.shape[1])
        # `take` keeps rows contiguous, so that later sums round alike for any number of rows.
        below = self._power_below.take(bins, axis=1)
        return below[:, 1:] - below[:, :-1]

    def power(self, low: float, high: float) -> np.ndarray:
        """Return the share of each row's variance from `low` up to `high` Hz."""
        return self.band_powers((low, high))[:, 0]

    def filtered(self, bands: tuple[Band, ...], rate: float) -> tuple[np.ndarray, float]:
        """Return zero-phase copies at about `rate` Hz, (bands, rows, samples), and their rate."""
        length = fast_length(rate / self._resolution)
        n_bins = min(length // 2 + 1, self._spectrum.shape[1])
        gains = _band_gains(bands, self._resolution, n_bins, length)
        # NumPy transforms several rows at once only if it need not pad them itself.
        spectra = np.empty((len(bands), self.n_rows, length // 2 + 1), np.complex64)
        spectra[..., n_bins:] = 0
        np.multiply(self._spectrum[:, :n_bins], gains, out=spectra[..., :n_bins])
        copies = np.fft.irfft(spectra, length)
        exact_rate = length * self._resolution
        return copies[..., : max(4, round(self.seconds * exact_rate))], exact_rate

    def in_samples(self, seconds: float) -> float:
        """Return how many equal samples make a constant stretch of `seconds`; may be infinite."""
        return max(_LEAST_CONSTANT, round(seconds * self.sample_rate, 0))

    def _scan_samples(self) -> None:
        gapless = self.rows
        low = gapless.min(axis=1)
        high = gapless.max(axis=1)
        has_gaps = ~((low > -_LARGEST) & (high < _LARGEST))
        if has_gaps.any():
            self.rows[~(np.abs(self.rows) < _LARGEST)] = np.nan
            gapless = bridge_gaps(self.rows)
            low = gapless.min(axis=1)
            high = gapless.max(axis=1)
        hold = min(self.in_samples(self.profile.limits.hold_seconds), 2 * self.n_samples)
        self.samples = standardise(gapless, low, high, self.frame_edges, int(hold))
        self._find_faults(np.flatnonzero(has_gaps | self.samples.is_suspect))

    def _find_faults(self, suspects: np.ndarray) -> None:
        self.missing, self.flat, self.clipped = np.zeros((3, self.n_rows))
        self.frames_lost, self.frames_clipped = np.zeros(
            (2, self.n_rows, self.n_frames), np.float32
        )
        self.stretches = np.empty((0, 4), np.int64)
        if not len(suspects):
            return
        limits = self.profile.limits
        marks = faults.mark_faults(
            self.rows[suspects],
            hold=self.in_samples(limits.hold_seconds),
            flat=self.in_samples(limits.flat_seconds),
            rests_on_one_rail=limits.rests_on_one_rail,
        )
        is_faulty = marks.any(axis=1)
        if not is_faulty.any():
            return
        faulty = suspects[is_faulty]
        marks = marks[is_faulty]

        self.missing[faulty], frames_missing = self.shares(marks == faults.MISSING)
        self.flat[faulty], frames_flat = self.shares(marks == faults.FLAT)
        self.clipped[faulty], self.frames_clipped[faulty] = self.shares(marks == faults.CLIPPED)
        self.frames_lost[faulty] = frames_missing + frames_flat
        self.stretches = faults.marked_stretches(marks, limits.rail_seconds * self.sample_rate)
        self.stretches[:, 0] = faulty[self.stretches[:, 0]]

    def shares(self, is_marked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the share of the samples that is marked, in each row and each of its frames."""
        counts = np.add.reduceat(is_marked, self.frame_edges[:-1], axis=1, dtype=np.int32)
        return counts.sum(axis=1) / self.n_samples, counts / np.diff(self.frame_edges)


@lru_cache(maxsize=256)
def even_edges(n_samples: int, n_parts: int) -> np.ndarray:
    """Return the sample at which each of `n_parts` equal parts starts, and then `n_samples`."""
    return np.arange(n_parts + 1) * n_samples // n_parts


@lru_cache(maxsize=1024)
def _bins(edges: tuple[float, ...], resolution: float, n_bins: int) -> np.ndarray:
    return np.clip(np.ceil(np.array(edges) / resolution - 1e-6), 0, n_bins).astype(np.intp)


@lru_cache(maxsize=64)
def _band_gains(bands: tuple[Band, ...], resolution: float, n_bins: int, gain: float) -> np.ndarray:
    """Butterworth responses, forwards and backwards, as (bands, 1, bins)."""
    frequency = np.maximum(np.arange(n_bins) * resolution, 1e-9)
    losses = [(1 + (low / frequency) ** 6) * (1 + (frequency / high) ** 10) for low, high in bands]
    gains = gain / np.array(losses)
    gains[gains < 1e-9] = 0  # denormal numbers would slow the transform down
    return gains[:, None].astype(np.complex64)


@kernel
def _accumulate_power(spectrum: np.ndarray, below: np.ndarray) -> None:
    """Fill in the power below each bin, and then in all, leaving out the mean's."""
    for row in range(len(spectrum)):
        below[row, 0] = below[row, 1] = total = 0.0
        for k in range(1, spectrum.shape[1]):
            value = spectrum[row, k]
            total += 2 * (value.real * value.real + value.imag * value.imag)
            below[row, k + 1] = total
