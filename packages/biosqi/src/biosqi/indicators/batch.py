"""A block of equally long windows, with the spectrum and filtered copies that the indicators share."""

import math
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar

import numpy as np

from biocore.compiled import kernel
from biocore.dsp import bridge_gaps
from biocore.types import SignalType, check_rate
from biosqi.indicators import samples
from biosqi.profiles import SignalProfile

Shared = TypeVar("Shared", bound=Callable[..., Any])
TINY = 1e-12  # of a window's unit power: keeps ratios finite when a band is empty


def shared[Shared: Callable[..., Any]](function: Shared) -> Shared:
    """Compute `function(batch, *arguments)` once per batch."""

    @wraps(function)
    def once(batch: WindowBatch, *arguments: Any) -> Any:
        key = (function, arguments)
        if key not in batch.memo:
            batch.memo[key] = function(batch, *arguments)
        return batch.memo[key]

    return once  # type: ignore[return-value]


class WindowBatch:
    """One channel's window per row. Everything derived is at unit RMS, so gain and offset cannot matter.

    Args:
        rows: float64 (rows, samples), which the batch may overwrite.
        sample_rate: Hz.
        profile: What the rows are.
        millivolts: Per row, the mV in one of its units; NaN where that is unknown.
    """

    def __init__(
        self, rows: np.ndarray, sample_rate: float, profile: SignalProfile, millivolts: np.ndarray
    ) -> None:
        self.sample_rate, self.profile, self.millivolts = (
            check_rate(sample_rate),
            profile,
            millivolts,
        )
        self.n_rows, self.n_samples = rows.shape
        self.seconds = self.n_samples / sample_rate
        self.memo: dict[Any, Any] = {}

        self.kind = SignalType(profile.traits.network or "generic")
        limits = profile.limits
        hold, flat = (
            max(6, round(min(seconds, 1e9) * sample_rate))
            for seconds in (limits.hold_seconds, limits.flat_seconds)
        )
        self.marks, self.counts, extremes = samples.mark_faults(
            rows, hold, flat, limits.rests_on_one_rail
        )
        if limits.flat_seconds == np.inf:
            self.marks[self.marks != samples.MISSING] = samples.GOOD
            self.counts[:, samples.FLAT :] = 0
        self.missing, self.flat, self.clipped = (self.counts[:, 1:4] / self.n_samples).T
        padded = np.empty((self.n_rows, _fast_length(1.2 * self.n_samples)), np.float32)
        gapless = bridge_gaps(rows) if self.missing.any() else rows
        self.rms, self.skewness, self.kurtosis = samples.standardise(gapless, extremes, padded).T
        self.resolution = sample_rate / padded.shape[1]
        self.spectrum = np.fft.rfft(
            padded, norm="forward"
        )  # with the default norm NumPy leaves float32, at 9x the time
        self._power_below = _cumulative_power(self.spectrum)

    def band_powers(self, edges: tuple[float, ...]) -> np.ndarray:
        """Return the share of each row's variance between successive `edges` in Hz, as (rows, bands)."""
        # `take` keeps rows contiguous, so that later sums round the same way for any number of rows.
        below = self._power_below.take(
            _bins(edges, self.resolution, self.spectrum.shape[1]), axis=1
        )
        return below[:, 1:] - below[:, :-1]

    def power(self, low: float, high: float) -> np.ndarray:
        """Return the share of each row's variance from `low` up to `high` Hz."""
        return self.band_powers((low, high))[:, 0]

    @shared
    def filtered(self, low: float, high: float, rate: float) -> tuple[np.ndarray, float]:
        """Return a zero-phase band-passed float32 copy at about `rate` Hz, and its exact rate."""
        length = _fast_length(rate / self.resolution)
        gain = _band_gain(low, high, self.resolution, min(length // 2 + 1, self.spectrum.shape[1]))
        copy = np.fft.irfft(self.spectrum[:, : len(gain)] * (gain * np.float32(length)), length)
        exact_rate = length * self.resolution
        return np.ascontiguousarray(copy[:, : max(4, round(self.seconds * exact_rate))]), exact_rate


@lru_cache(maxsize=256)
def _fast_length(least: float) -> int:
    """The first even length from `least` on that has only small prime factors."""
    odd_parts = [3**a * 5**b for a in range(5) for b in range(4)]
    return min(odd << max(2, math.ceil(math.log2(max(least, 8) / odd) - 1e-9)) for odd in odd_parts)


@lru_cache(maxsize=1024)
def _bins(edges: tuple[float, ...], resolution: float, n_bins: int) -> np.ndarray:
    return np.clip(np.ceil(np.array(edges) / resolution - 1e-6), 0, n_bins).astype(np.intp)


@lru_cache(maxsize=256)
def _band_gain(low: float, high: float, resolution: float, n_bins: int) -> np.ndarray:
    frequency = np.maximum(np.arange(n_bins) * resolution, 1e-9)
    return (1 / ((1 + (low / frequency) ** 6) * (1 + (frequency / high) ** 10))).astype(np.float32)


@kernel
def _cumulative_power(spectrum: np.ndarray) -> np.ndarray:
    below = np.empty((len(spectrum), spectrum.shape[1] + 1))
    for row in range(len(spectrum)):
        below[row, 0] = below[row, 1] = total = 0.0
        for k in range(1, spectrum.shape[1]):
            total += 2 * (spectrum[row, k].real ** 2 + spectrum[row, k].imag ** 2)
            below[row, k + 1] = total
    return below
