"""Heart rate variability by frequency, in the bands of the 1996 Task Force."""

from typing import NamedTuple

import numpy as np

from biocore.intervals import make_spans, merge_spans, overlap
from ecgen_eval.features.engine.measurement import Measurement
from ecgen_eval.features.engine.reasons import Why
from ecgen_eval.features.groups.base import BatchGroup, Column, Summary
from ecgen_eval.features.groups.hrv import why_too_few


class Band(NamedTuple):
    """Its edges in Hz, and the least duration that the Task Force asks for, all in human time."""

    low: float
    high: float
    least_seconds: float


BANDS = {
    "hrv_vlf_ms2": Band(0.003, 0.04, 300),
    "hrv_lf_ms2": Band(0.04, 0.15, 120),
    "hrv_hf_ms2": Band(0.15, 0.4, 60),
}
_RATE = 4.0  # Hz, of the evenly sampled intervals
_SEGMENT_SECONDS = 300
_LEAST_COVERAGE = 0.85  # of a segment's time, by normal-to-normal intervals
_LEAST_SPAN = 0.9  # of a band's least duration, from the first such interval to the last
_LONGEST_CURVE = 3.5  # intervals; an ectopic beat leaves a gap of 3


def band_powers(times: np.ndarray, nn_ms: np.ndarray, pace: float = 1.0) -> dict[str, float]:
    """Return the power in each of `BANDS`, in ms squared; NaN where the intervals do not suffice.

    It is the mean over five-minute segments that overlap by half (Welch's method), leaving out
    those that the intervals do not cover.

    Args:
        times: When each normal-to-normal interval begins, in seconds.
        nn_ms: The intervals.
        pace: That of the species, by which the bands rise and the segments shorten.

    >>> times = np.arange(0, 300, 0.8)
    >>> round(band_powers(times, 800 + 20 * np.sin(2 * np.pi * 0.1 * times))["hrv_lf_ms2"])
    200
    """
    powers = dict.fromkeys(BANDS, np.nan)
    if len(times) < 2:
        return powers
    times = times * pace
    grid = np.arange(times[0], times[-1], 1 / _RATE)
    size = min(len(grid), round(_SEGMENT_SECONDS * _RATE))
    n_segments = 1 + round(2 * (len(grid) - size) / size)
    firsts = np.linspace(0, len(grid) - size, n_segments).astype(int)
    intervals = merge_spans(make_spans(times, times + nn_ms * pace / 1000))
    covered = overlap(make_spans(grid[firsts], grid[firsts] + size / _RATE), intervals)
    firsts = firsts[covered >= _LEAST_COVERAGE * size / _RATE]
    bands = {
        name: band
        for name, band in BANDS.items()
        if size / _RATE >= _LEAST_SPAN * band.least_seconds
    }
    if not len(firsts) or not bands:
        return powers
    segments = _evenly_sampled(times, nn_ms, grid)[firsts[:, None] + np.arange(size)]
    frequencies, spectrum = _mean_spectrum(segments)
    for name, band in bands.items():
        powers[name] = float(spectrum[(frequencies >= band.low) & (frequencies < band.high)].sum())
    return powers


def _evenly_sampled(times: np.ndarray, nn_ms: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """A cubic spline, but straight across long gaps, where it would swing wildly."""
    from scipy.interpolate import CubicSpline  # ten-second strips never wait for this import

    steps = np.diff(times)
    is_long_gap = steps > _LONGEST_CURVE * np.median(steps)
    step_of_sample = np.searchsorted(times[1:-1], grid, side="right")
    curved = CubicSpline(times, nn_ms, bc_type="natural")(grid)
    return np.where(is_long_gap[step_of_sample], np.interp(grid, times, nn_ms), curved)


def _mean_spectrum(segments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The frequencies in Hz, and the power at each, with a Hann window.

    `scipy.signal.welch` cannot skip broken segments, and takes a second to import.
    """
    size = segments.shape[1]
    window = np.hanning(size)
    centred = segments - np.average(segments, axis=1, weights=window, keepdims=True)
    spectra = np.abs(np.fft.rfft(centred * window)) ** 2
    return np.fft.rfftfreq(size, 1 / _RATE), 2 * spectra.mean(axis=0) / (size * window @ window)


class FrequencyDomain(BatchGroup):
    """HF needs a minute, LF two and VLF five."""

    name = "hrv_frequency"
    columns = (*BANDS, "hrv_lf_hf")
    description = "VLF, LF and HF power of the normal-to-normal intervals, and LF over HF."

    def summarise(self, batch: Measurement) -> Summary:
        """See `BatchGroup.summarise`."""
        seconds = batch.seconds * batch.pace
        is_short = {
            name: seconds < _LEAST_SPAN * band.least_seconds for name, band in BANDS.items()
        }
        powers = {name: np.full(len(batch), np.nan) for name in BANDS}
        for record in np.flatnonzero(~is_short["hrv_hf_ms2"]):
            rows = batch.beats.rows(record)
            is_known = np.isfinite(batch.nn_ms[rows])
            times = batch.beats.rpeaks[rows][is_known] / batch.fs
            for name, power in band_powers(times, batch.nn_ms[rows][is_known], batch.pace).items():
                powers[name][record] = power
        summary = {name: Column(powers[name], why_too_few(batch, is_short[name])) for name in BANDS}
        low, why_no_low = summary["hrv_lf_ms2"]
        high = powers["hrv_hf_ms2"]
        ratio = low / np.where(high > 0, high, np.nan)
        summary["hrv_lf_hf"] = Column(ratio, np.where(np.isnan(low), why_no_low, Why.UNDEFINED))
        return summary
