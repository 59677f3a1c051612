"""Scoring samples as they arrive."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from biocore import Recording, SignalType
from biocore.errors import InputError
from biocore.types.recording import as_samples
from biosqi.analysis.live import LiveGroup
from biosqi.analysis.scorer import make_scorers
from biosqi.analysis.settings import Options, check_model_applies
from biosqi.fusion import FusionModel
from biosqi.profiles import SignalProfile
from biosqi.result.mixed_windows import mix_windows
from biosqi.window_table import WindowTable


class QualityStream:
    """Takes chunks of any size, and gives the windows and the mask that `analyze` would.

    A window is returned as soon as its last sample is in; among channels of several types, as
    soon as the slower ones' nearest windows are known too. Less than a window of samples is kept.

    Args:
        sample_rate: Hz.
        signal_type: The type of every channel; by default each one's name tells.
        channel_names: One per channel; by default there is one channel.
        units: One per channel, where known.

    The other options are those of `analyze`.

    Attributes:
        delay_seconds: How far `take_mask` stays behind the input: a window and a step.

    >>> from biocore.simulation import simulate_ppg
    >>> stream = QualityStream(64, "ppg")
    >>> [window.stop_seconds for window in stream.push(simulate_ppg(20, 64).data)]
    [10.0, 15.0, 20.0]
    >>> stream.delay_seconds, stream.take_mask().shape
    (15.0, (1, 320))
    """

    def __init__(
        self,
        sample_rate: float,
        signal_type: SignalType | str | None = None,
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
        purpose: str = "shape",
        species: str = "human",
        n_jobs: int | None = None,
    ) -> None:
        options = Options(
            window_seconds=window_seconds,
            step_seconds=step_seconds,
            threshold=threshold,
            model=model,
            include_partial=include_partial,
            profile=profile,
            aggregate=aggregate,
            purpose=purpose,
            species=species,
            n_jobs=n_jobs,
        )
        names = [channel_names] if isinstance(channel_names, str) else channel_names
        layout = Recording(np.empty((len(names), 0)), sample_rate, names, signal_type, units=units)
        self.channel_types = tuple(options.judged_types(layout.channel_types))
        check_model_applies(model, self.channel_types)
        self._groups = [LiveGroup(scorer) for scorer in make_scorers(layout, options)]
        self._delay = max(group.delay for group in self._groups)
        self._n_samples = 0
        self._n_taken = 0
        self._is_finished = False

        leading = self._groups[0].scorer
        self.profile = leading.profile
        self.model = leading.judge.model
        self.window_seconds = leading.window_seconds
        self.step_seconds = leading.step_seconds
        self.threshold = threshold
        self.delay_seconds = self._delay / layout.sample_rate

    def push(self, chunk: ArrayLike) -> WindowTable:
        """Add (channels, samples), or one channel's 1-D samples; return the windows now whole.

        A DataFrame has a column per channel.

        >>> len(QualityStream(250, "ecg").push(np.zeros(2500)))
        1
        """
        if self._is_finished:
            raise InputError("the stream is finished")
        is_table = hasattr(chunk, "columns")
        data = np.atleast_2d(as_samples(chunk).T if is_table else as_samples(chunk))
        n_channels = len(self.channel_types)
        if data.shape[:-1] != (n_channels,):
            raise InputError(
                f"a chunk must be ({n_channels} channels, samples); got shape {data.shape}"
            )
        self._n_samples += data.shape[1]
        for group in self._groups:
            group.push(group.scorer.own_channels(data))
        return self._release_windows()

    def finish(self) -> WindowTable:
        """End the stream, and return the last windows. `take_mask` then gives the rest of the mask.

        >>> stream = QualityStream(250, "ecg")
        >>> len(stream.push(np.zeros(1000))), len(stream.finish())
        (0, 1)
        """
        if not self._is_finished:
            self._is_finished = True
            for group in self._groups:
                group.finish()
        return self._release_windows()

    def take_mask(self) -> np.ndarray:
        """Return the mask that has become final since the last call, as bool (channels, samples).

        Joined, these are the `sample_mask` of `analyze`, but for what only a whole recording
        shows: the EEG channels that are bad beside the others.

        >>> stream = QualityStream(250, "ecg")
        >>> _ = stream.push(np.zeros(4000))
        >>> stream.take_mask().shape, stream.take_mask().shape
        ((1, 250), (1, 0))
        """
        start = self._n_taken
        stop = self._n_samples if self._is_finished else max(0, self._n_samples - self._delay)
        usable = np.empty((len(self.channel_types), stop - start), bool)
        for group in self._groups:
            usable[list(group.scorer.channels)] = group.take_mask(start, stop)
        self._n_taken = stop
        return usable

    def _release_windows(self) -> WindowTable:
        """Return the leading type's windows for which every other type's nearest one is known."""
        leading, *others = self._groups
        count = len(leading.windows)
        if count and not self._is_finished:
            reached = [group.windows.centres.max(initial=-1) for group in others]
            count = int((leading.windows.centres <= min(reached, default=np.inf)).sum())
        ready = leading.windows.select(slice(count))
        tables = [ready, *(group.windows for group in others)]
        channels = [group.scorer.channels for group in self._groups]
        released = mix_windows(ready, tables, channels)
        if count:
            leading.forget_windows(count)
            for group in others:
                group.forget_windows(int(group.windows.nearest(ready.centres)[-1]))
        return released
