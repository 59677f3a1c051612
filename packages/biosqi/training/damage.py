"""Spoiling part of a window, and noting how much each sample is harmed.

Harm is the damage over what a purpose tolerates, so at 1 the odds of being usable are even.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from corpus import RUINED, Change, Generator, Window, log_uniform, pick
from devices import band_gain, band_rms
from noises import Noise
from scipy.fft import dct, idct
from scipy.ndimage import uniform_filter1d
from scipy.signal.windows import tukey

from biocore.simulation import band_noise
from biosqi.causes import CAUSES
from biosqi.profiles.traits import Band


class Tolerance(NamedTuple):
    """Noise in `noise_band` may be `level` times the RMS of the signal in `signal_band`."""

    noise_band: Band
    signal_band: Band
    level: float


def note_harm(window: Window, values: np.ndarray, harm: np.ndarray, cause: str) -> Window:
    """Return the window with new `values`, and with `harm` added to what it had."""
    total = np.maximum(window.harm, harm, dtype=np.float32)
    np.copyto(total, harm, where=np.isnan(total) & (harm > 1))
    for_shape, _ = harm
    total_for_shape, _ = total
    causes = window.causes.copy()
    causes[(for_shape > 0) & (for_shape >= 0.99 * total_for_shape)] = CAUSES.index(cause)
    return Window(values, window.rate, total, causes)


@dataclass(frozen=True)
class Spoiler:
    """Makes the ways to damage one type of signal.

    Attributes:
        for_shape: What measuring the waves tolerates.
        for_rate: What counting the beats tolerates; by default the same.
        beat_seconds: About how long a beat or breath lasts. Noise is weighed over that time.
    """

    for_shape: Sequence[Tolerance]
    for_rate: Sequence[Tolerance] = ()
    beat_seconds: float = 1.0

    def stretch(self, window: Window, rng: Generator, whole_share: float = 0.25) -> slice:
        """Choose where damage lies: everywhere, in a burst, or in a longer stretch."""
        n_samples = len(window.values)
        if rng.random() < whole_share:
            return slice(0, n_samples)
        beats = log_uniform(0.3, 2.5, rng) if rng.random() < 0.65 else rng.uniform(2.5, 10)
        length = max(3, round(beats * self.beat_seconds * window.rate))
        middle = rng.integers(n_samples)
        return slice(max(middle - length // 2, 0), min(middle + length // 2 + 1, n_samples))

    def adding(
        self, noise: Noise, cause: str, harms: Band = (0.25, 12), whole_share: float = 0.25
    ) -> Change:
        """Add `noise` over a stretch, at a size that does some harm in the range `harms`."""

        def change(window: Window, rng: Generator) -> Window:
            span = self.stretch(window, rng, whole_share)
            added = noise(len(window.values), window.rate, rng)
            added = (added - added[span].mean()) * self._fade(window, span, rng)
            return self._add(window, added, span, cause, harms, rng)

        return change

    def adding_events(self, event: Noise, cause: str, harms: Band = (0.5, 15)) -> Change:
        """Add one or more brief events, such as pops or blinks, of about one size."""

        def change(window: Window, rng: Generator) -> Window:
            n_samples = len(window.values)
            shape = event(n_samples, window.rate, rng)
            added = np.zeros(2 * n_samples)
            for start in rng.integers(n_samples, size=pick((1, 1, 2, 3, 5, 8), rng)):
                added[start : start + n_samples] += rng.uniform(0.7, 1.3) * shape
            added = added[:n_samples]
            is_felt = np.abs(added) > 0.15 * np.abs(shape).max()
            return self._add(window, added, is_felt, cause, harms, rng)

        return change

    def replacing(self, noise: Noise, cause: str = "no_signal", whole_share: float = 0.7) -> Change:
        """Give what a sensor gives when it is off the body."""

        def change(window: Window, rng: Generator) -> Window:
            span = self.stretch(window, rng, whole_share)
            other = noise(len(window.values), window.rate, rng)
            other *= window.values.std() * log_uniform(0.5, 10, rng) / (other.std() or 1)
            values = window.values.copy()
            values[span] = other[span] + values.mean()
            return note_harm(window, values, ruin(window, span), cause)

        return change

    def uncoupling(self, window: Window, rng: Generator) -> Window:
        """Do damage within the signal's own range: a sensor lifts, or a line leaks."""
        values = window.values
        span = self.stretch(window, rng)
        push = band_noise(len(values), window.rate * self.beat_seconds, 0.5, rng.uniform(2, 6), rng)
        share = np.clip(log_uniform(0.3, 2.5, rng) * (push + rng.uniform(-0.5, 1)), 0, 1)
        low, high = np.quantile(values, [0.02, 0.98])
        shifted = np.roll(values, rng.integers(len(values)))
        towards = pick((low, high, values.mean(), low + high - values, shifted), rng)
        added = 0.95 * share * (towards - values) * self._fade(window, span, rng)
        return note_harm(window, values + added, self._harm(window, added, span), "motion")

    def clipping(self, for_shape: float, for_rate: float) -> Change:
        """Clip at one rail or both; the arguments are the tolerated shares of the samples."""

        def change(window: Window, rng: Generator) -> Window:
            span = self.stretch(window, rng, whole_share=0.7)
            share = min(for_shape * log_uniform(0.1, 6, rng), 0.95)
            below = share * pick((0, 0.5, 1), rng)
            values = window.values.copy()
            rails = np.quantile(values[span], [below, 1 - share + below])
            values[span] = np.clip(values[span], *rails)
            harm = np.zeros_like(window.harm)
            harm[:, span] = np.square([[share / for_shape], [share / for_rate]])
            return note_harm(window, values, harm, "clipping")

        return change

    def dropping_out(self, window: Window, rng: Generator) -> Window:
        """Lose a stretch. The samples give that away, so the network need only keep the rest."""
        span = self.stretch(window, rng, whole_share=0)
        values = window.values.copy()
        if span.stop - span.start > self.beat_seconds * window.rate:
            values[span] = pick((np.nan, values[span.start], np.median(values)), rng)
        return window._replace(values=values)

    def stuttering(self, window: Window, rng: Generator) -> Window:
        """Hold the last value in many short dropouts."""
        span = self.stretch(window, rng, whole_share=0.8)
        period = max(8, log_uniform(0.15, 1, rng) * self.beat_seconds * window.rate)
        index = np.arange(span.start, span.stop)
        is_held = index % period < rng.uniform(0.4, 0.9) * period
        values = window.values.copy()
        values[span] = values[np.maximum.accumulate(np.where(is_held, span.start, index))]
        return note_harm(window, values, ruin(window, span), "flat_line")

    def _add(
        self,
        window: Window,
        added: np.ndarray,
        where: slice | np.ndarray,
        cause: str,
        harms: Band,
        rng: Generator,
    ) -> Window:
        harm = self._harm(window, added, where)
        felt = harm[0, where]
        if not felt.any():
            return window
        gain = log_uniform(*harms, rng) / np.sqrt(np.mean(felt**2))
        if rng.random() < 0.05:
            gain *= 10
        return note_harm(window, window.values + gain * added, gain * harm, cause)

    def _fade(self, window: Window, span: slice, rng: Generator) -> np.ndarray:
        """1 in `span` and 0 outside it, with short slopes, so that a burst adds no step."""
        n_samples = len(window.values)
        length = span.stop - span.start
        slopes = log_uniform(0.06, 0.4, rng) * self.beat_seconds * window.rate
        fade = np.zeros(n_samples)
        fade[span] = 1 if length == n_samples else tukey(length, min(slopes / length, 0.5))
        return fade

    def _harm(self, window: Window, added: np.ndarray, where: slice | np.ndarray) -> np.ndarray:
        """The harm that `added` does to each purpose at each sample; none outside `where`."""
        n_samples = len(added)
        signal = dct(window.values, norm="ortho")
        noise = dct(added.astype(np.float32))
        tolerances = [*self.for_shape, *self.for_rate]
        gains = [
            band_gain(n_samples, window.rate, noise_band)
            / (level * band_rms(signal, window.rate, signal_band) + 1e-9)
            for noise_band, signal_band, level in tolerances
        ]
        powers = np.square(idct(noise * np.array(gains, np.float32))[:, where])
        width = max(1, round(1.5 * self.beat_seconds * window.rate))
        powers = np.abs(uniform_filter1d(powers, width))
        for_shape = powers[: len(self.for_shape)].max(axis=0)
        for_rate = powers[len(self.for_shape) :].max(axis=0) if self.for_rate else for_shape
        harm = np.zeros_like(window.harm)
        harm[:, where] = np.sqrt([for_shape, np.minimum(for_shape, for_rate)])
        return harm


def ruin(window: Window, span: slice) -> np.ndarray:
    """Return a harm that leaves nothing of use in `span`, and spares the rest."""
    harm = np.zeros_like(window.harm)
    harm[:, span] = RUINED
    return harm


def pop(n_samples: int, rate: float, rng: Generator) -> np.ndarray:
    """Draw an electrode's pop: a step that decays."""
    return pick((-1, 1), rng) * np.exp(-np.arange(n_samples) / (rate * log_uniform(0.03, 0.8, rng)))
