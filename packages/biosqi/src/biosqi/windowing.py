"""Cutting a recording into windows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from biocore import SignalType
from biocore.convert import Source, as_recording
from biocore.errors import InputError
from biocore.types import check_rate

_MOST_SAMPLES = 2**61  # a window and a step, added, must fit in int64


@dataclass(frozen=True, eq=False)
class SignalWindow:
    """Samples `start` to `stop` of a recording; `data` is a (channels, samples) view.

    >>> SignalWindow(1, 500, 1500, np.zeros((1, 1000)), 100.0).stop_seconds
    15.0
    """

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
    """Convert `seconds` at `sample_rate` Hz to a whole number of samples, rounding half up.

    `name` is what an error calls the duration.

    >>> seconds_to_samples(0.25, 250)
    63
    """
    samples = check_rate(seconds, name) * check_rate(sample_rate) + 0.5
    if not 1 <= samples < _MOST_SAMPLES:
        raise InputError(
            f"{name} must be from one sample to 2**61 of them; "
            f"got {seconds:g} s at {sample_rate:g} Hz"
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
        step = seconds_to_samples(step_seconds, sample_rate, name="step_seconds")
        return cls(length, step)

    def n_full(self, n_samples: int) -> int:
        """Return how many whole windows fit."""
        return max(0, (n_samples - self.length) // self.step + 1)

    def has_partial(self, n_samples: int) -> bool:
        """Return whether samples follow the whole windows, and the next one starts among them."""
        n_full = self.n_full(n_samples)
        next_start = n_full * self.step
        last_stop = next_start - self.step + self.length if n_full else 0
        return next_start < n_samples and last_stop < n_samples

    def count(self, n_samples: int, include_partial: bool) -> int:
        """Return how many windows there are."""
        return self.n_full(n_samples) + (include_partial and self.has_partial(n_samples))


def window_bounds(
    n_samples: int,
    sample_rate: float,
    window_seconds: float,
    step_seconds: float,
    *,
    include_partial: bool = True,
) -> tuple[tuple[int, int], ...]:
    """Return the half-open (start, stop) of each window, in samples.

    Args:
        n_samples: The recording's length.
        sample_rate: Hz.
        window_seconds: The length of a window.
        step_seconds: The time from one window to the next.
        include_partial: Whether a last, shorter window runs to the end. It is not padded.

    >>> window_bounds(17, 1, window_seconds=10, step_seconds=5)
    ((0, 10), (5, 15), (10, 17))
    """
    if n_samples < 0:
        raise InputError(f"n_samples must not be negative; got {n_samples}")
    grid = Grid.from_seconds(sample_rate, window_seconds, step_seconds)
    starts = range(0, grid.count(n_samples, include_partial) * grid.step, grid.step)
    return tuple((start, min(start + grid.length, n_samples)) for start in starts)


def iter_windows(
    recording: Source,
    window_seconds: float,
    step_seconds: float,
    *,
    include_partial: bool = True,
    sample_rate: float | None = None,
    channel_names: Sequence[str] | None = None,
    signal_type: SignalType | str | None = None,
    unit: str | None = None,
) -> Iterator[SignalWindow]:
    """Yield the windows of `window_bounds`: views of a recording in memory, or read from a file.

    `recording` and the last four keywords are those of `biocore.as_recordings`, at one rate.

    >>> [window.data.shape for window in iter_windows(np.zeros(170), 10, 5, sample_rate=10)]
    [(1, 100), (1, 100), (1, 70)]
    """
    signals = as_recording(
        recording,
        sample_rate=sample_rate,
        channel_names=channel_names,
        signal_type=signal_type,
        unit=unit,
    )
    rate = signals.sample_rate
    bounds = window_bounds(
        signals.n_samples, rate, window_seconds, step_seconds, include_partial=include_partial
    )
    return (
        SignalWindow(index, start, stop, signals.read(start, stop), rate)
        for index, (start, stop) in enumerate(bounds)
    )
