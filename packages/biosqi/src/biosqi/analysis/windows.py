"""Scoring samples as they arrive. `analyze` feeds long recordings through the same object."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from biocore import Recording, SignalType
from biocore.errors import InputError
from biocore.parallel import count_jobs, thread_map
from biosqi.analysis.verdict import Judge
from biosqi.fusion import FusionModel, load_default_model
from biosqi.indicators.indicator import Columns
from biosqi.indicators.registry import INDICATOR_NAMES
from biosqi.profiles import SignalProfile, get_profile
from biosqi.window_table import AGGREGATES, WindowTable
from biosqi.windowing import Grid

_SAMPLES_PER_BATCH = (
    330_000  # enough to make Python's share small, few enough to stay near the processor
)
_LEAST_SAMPLES_PER_ROW = 1500  # the filtered copies of a slow signal are longer than the signal


class QualityStream:
    """Takes chunks of any size and returns each window's verdict as soon as its last sample is in.

    It keeps less than one window of samples, and its results equal those of `analyze`.

    Args:
        sample_rate: Hz.
        signal_type: The type of every channel.
        channel_names: One per channel; by default there is one channel.
        units: One per channel, where known.

    The other options are those of `analyze`.
    """

    def __init__(
        self,
        sample_rate: float,
        signal_type: SignalType | str = SignalType.GENERIC,
        channel_names: Sequence[str] = ("ch0",),
        units: Sequence[str | None] = (),
        *,
        window_seconds: float | None = None,
        step_seconds: float | None = None,
        threshold: float = 0.5,
        model: FusionModel | None = None,
        include_partial: bool = True,
        profile: SignalProfile | None = None,
        aggregate: str = "median",
        n_jobs: int | None = None,
    ) -> None:
        self._source = Recording(
            np.empty((len(channel_names), 0)), sample_rate, channel_names, units=units
        )
        self.profile = profile or get_profile(signal_type)
        self.model = model or load_default_model(self.profile.signal_type)
        check_settings(threshold, aggregate, self.model)
        self.window_seconds = (
            self.profile.window_seconds if window_seconds is None else window_seconds
        )
        usual_step = self.window_seconds * self.profile.step_seconds / self.profile.window_seconds
        self.step_seconds = usual_step if step_seconds is None else step_seconds
        self.grid = Grid.from_seconds(sample_rate, self.window_seconds, self.step_seconds)
        self.threshold, self.aggregate, self.include_partial = threshold, aggregate, include_partial
        self._jobs = count_jobs(n_jobs)
        self._judge = Judge(
            self.profile, sample_rate, channel_names, self._source.units, self.model
        )
        self._waiting: list[np.ndarray] = []  # the samples from the next window's start on
        self._n_samples, self._next, self._finished = 0, 0, False
        #: The (channel, start, stop, mark) of the missing, flat and clipped stretches in the last windows returned.
        self.stretches = np.empty((0, 4), np.int64)

    def push(self, chunk: ArrayLike) -> WindowTable:
        """Add (channels, samples), or 1-D samples of one channel, and return the windows that are now whole."""
        data = np.atleast_2d(np.asarray(chunk, dtype=np.float64))
        if self._finished:
            raise InputError("the stream is finished")
        if data.shape[:-1] != (self._source.n_channels,):
            raise InputError(
                f"a chunk must be ({self._source.n_channels} channels, samples); got shape {data.shape}"
            )
        unwanted = max(
            0, self._next * self.grid.step - self._n_samples
        )  # between windows that do not touch
        self._n_samples += data.shape[1]
        parts, count = (
            [*self._waiting, data[:, unwanted:]],
            self.grid.n_full(self._n_samples) - self._next,
        )
        if not count:
            self._waiting = [*self._waiting, parts[-1].copy()] if parts[-1].size else self._waiting
            return self._score(np.empty((0, len(data), 0)))
        data = np.concatenate(parts, axis=1) if self._waiting else parts[0]
        self._waiting = [data[:, count * self.grid.step :].copy()]
        return self._score(
            sliding_window_view(data, self.grid.length, axis=1)[:, :: self.grid.step].swapaxes(0, 1)
        )

    def finish(self) -> WindowTable:
        """End the stream, and return the partial window if samples are left that no window covers."""
        has_partial = (
            self.include_partial and not self._finished and self.grid.has_partial(self._n_samples)
        )
        self._finished = True
        return self._score(
            np.concatenate(self._waiting, axis=1)[None]
            if has_partial
            else np.empty((0, self._source.n_channels, 0))
        )

    def _score(self, windows: np.ndarray) -> WindowTable:
        """Judge the next (windows, channels, samples)."""
        count, n_channels, length = windows.shape
        index = self._next + np.arange(count)
        self._next += count

        def score(rows: np.ndarray) -> tuple[Columns, np.ndarray]:
            window, channel = np.divmod(rows, n_channels)
            judgement = self._judge(np.ascontiguousarray(windows[window, channel]), channel)
            columns = judgement.columns
            columns["cause"][columns["calibrated_score"] >= self.threshold] = 0
            stretches = judgement.stretches
            stretches[:, 1:3] += index[window[stretches[:, :1]]] * self.grid.step
            stretches[:, 0] = channel[stretches[:, 0]]
            return columns, stretches

        scored = (
            list(thread_map(score, self._batches(count * n_channels, length), self._jobs))
            if count
            else []
        )
        self.stretches = np.concatenate(
            [self.stretches[:0], *(stretches for _, stretches in scored)]
        )
        keys = scored[0][0] if scored else ("score", "calibrated_score", "vetoed", "cause")
        values = np.concatenate(
            [np.empty((len(keys), 0)), *(np.array(list(part.values())) for part, _ in scored)],
            axis=1,
        )
        columns = dict(zip(keys, values.reshape(len(keys), count, n_channels), strict=True))
        bounds = index[:, None] * [1, self.grid.step, self.grid.step] + [0, 0, length]
        names, rate = tuple(self._source.channel_names), self._source.sample_rate
        return WindowTable(bounds, columns, names, rate, self.model, self.threshold, self.aggregate)

    def _batches(self, n_rows: int, length: int) -> list[np.ndarray]:
        """Equal shares of the rows, as many for each core."""
        count = -(-n_rows * max(length, _LEAST_SAMPLES_PER_ROW) // _SAMPLES_PER_BATCH)
        count = min(count + (-count % self._jobs if count > 1 else 0), n_rows)
        return [np.arange(k * n_rows // count, (k + 1) * n_rows // count) for k in range(count)]


def check_settings(threshold: float, aggregate: str, model: FusionModel | None) -> None:
    """Raise `ValueError` for settings that no recording could be scored with."""
    if not 0 <= threshold <= 1:
        raise InputError(f"threshold must lie in [0, 1]; got {threshold!r}")
    if aggregate not in AGGREGATES:
        raise InputError(f"aggregate must be one of {', '.join(AGGREGATES)}; got {aggregate!r}")
    if model and (unknown := [name for name in model.features if name not in INDICATOR_NAMES]):
        raise InputError(
            f"the model's feature {unknown[0]!r} is no indicator; those are {', '.join(INDICATOR_NAMES)}"
        )
