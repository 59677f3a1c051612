"""Cutting a recording into windows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from biocore import Recording
from biocore.errors import InputError
from biocore.types import check_rate


@dataclass(frozen=True, eq=False)
class SignalWindow:
    """Samples `start` to `stop` of a recording; `data` is a (channels, samples) view."""

    index: int
    start: int
    stop: int
    data: np.ndarray
    sample_rate: float

    @property
    def start_seconds(self) -> float:
        """Start in seconds."""
        return self.start / self.sample_rate

    @property
    def stop_seconds(self) -> float:
        """End in seconds."""
        return self.stop / self.sample_rate


def seconds_to_samples(seconds: float, sample_rate: float, *, name: str = "duration") -> int:
    """Convert to a whole number of samples, rounding half up. `name` is what an error calls the duration."""
    samples = check_rate(seconds, name) * check_rate(sample_rate) + 0.5
    if not 1 <= samples < 2**62:
        raise InputError(
            f"{name} must be from one sample to 2**62 of them; got {seconds:g} s at {sample_rate:g} Hz"
        )
    return math.floor(samples)


@dataclass(frozen=True)
class Grid:
    """Windows of `length` samples that start every `step` samples."""

    length: int
    step: int

    @classmethod
    def from_seconds(cls, sample_rate: float, window_seconds: float, step_seconds: float) -> Grid:
        """Make the grid nearest to the given times."""
        length = seconds_to_samples(window_seconds, sample_rate, name="window_seconds")
        return cls(length, seconds_to_samples(step_seconds, sample_rate, name="step_seconds"))

    def n_full(self, n_samples: int) -> int:
        """Return how many whole windows fit."""
        return max(0, (n_samples - self.length) // self.step + 1)

    def has_partial(self, n_samples: int) -> bool:
        """Return whether the whole windows leave samples at the end, and the next window starts among them."""
        full = self.n_full(n_samples)
        return full * self.step < n_samples and (
            not full or (full - 1) * self.step + self.length < n_samples
        )


def window_bounds(
    n_samples: int,
    sample_rate: float,
    window_seconds: float,
    step_seconds: float,
    *,
    include_partial: bool = True,
) -> tuple[tuple[int, int], ...]:
    """Return the half-open (start, stop) of each window; a last, partial one runs to the end with no padding."""
    if n_samples < 0:
        raise InputError(f"n_samples must not be negative; got {n_samples}")
    grid = Grid.from_seconds(sample_rate, window_seconds, step_seconds)
    count = grid.n_full(n_samples) + (include_partial and grid.has_partial(n_samples))
    return tuple(
        (start, min(start + grid.length, n_samples))
        for start in range(0, count * grid.step, grid.step)
    )


def iter_windows(
    recording: Recording,
    window_seconds: float,
    step_seconds: float,
    *,
    include_partial: bool = True,
) -> Iterator[SignalWindow]:
    """Yield the windows of `window_bounds`, as views of the recording."""
    rate = recording.sample_rate
    bounds = window_bounds(
        recording.n_samples, rate, window_seconds, step_seconds, include_partial=include_partial
    )
    return (
        SignalWindow(i, start, stop, recording.data[:, start:stop], rate)
        for i, (start, stop) in enumerate(bounds)
    )
