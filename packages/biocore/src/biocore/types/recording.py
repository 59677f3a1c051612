"""A recording, in memory or still in its file."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from biocore.errors import InputError
from biocore.parallel import thread_map
from biocore.types.channel_types import SignalType, guess_type

_VALUES_PER_BLOCK = 1 << 19


def source_name(path: str | os.PathLike[str] | None) -> str | None:
    """Return `path` as a normalised string, or `None` for `None`.

    >>> source_name("./night.edf")
    'night.edf'
    """
    return None if path is None else str(Path(path))


def check_rate(sample_rate: float, name: str = "sample_rate") -> float:
    """Return a rate in Hz as a float. Unless it is finite and positive, refuse it as `name`.

    >>> check_rate(360)
    360.0
    """
    try:
        is_valid = math.isfinite(sample_rate) and sample_rate > 0
    except TypeError:
        is_valid = False
    if not is_valid:
        raise InputError(f"{name} must be finite and positive; got {sample_rate!r}")
    return float(sample_rate)


def as_samples(data: Any) -> np.ndarray:
    """Return a list, array or tensor as float64, with NaN for masked elements.

    >>> as_samples(np.ma.masked_equal([1, 0], 0))
    array([ 1., nan])
    """
    if hasattr(data, "detach"):  # a tensor, perhaps with gradients or in a type that NumPy lacks
        data = data.detach().cpu().double().numpy()
    try:
        is_list_of_rows = isinstance(data, list | tuple) and data and np.ndim(data[0])
        if is_list_of_rows and any(hasattr(row, "shape") for row in data):  # each may be masked
            return np.array(list(map(as_samples, data)))
        if np.iscomplexobj(data):
            raise TypeError("they are complex")
        if np.ma.isMaskedArray(data):
            return np.ma.filled(data.astype(np.float64), np.nan)
        return np.asarray(data, dtype=np.float64)
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(f"the samples must be an array of real numbers: {error}") from error


@dataclass(frozen=True, eq=False, init=False)
class Recording:
    """Channels that share one rate, held in memory.

    Attributes:
        data: float64, (channels, samples), as the source states them. NaN is a missing sample,
            and so is a masked element. A DataFrame gives a channel per column, with its name.
        sample_rate: Samples per second.
        channel_names: One per channel; missing ones become `ch0`, `ch1`, ...
        signal_type: The channels' common type, or `GENERIC` for a mix. If given, as the enum or
            its name in any letter case, it holds for every channel.
        source: The file that it came from, if any.
        metadata: What the reader learned, such as `start_time`, the first sample's clock time.
        units: One per channel, `None` where unknown.
        channel_types: One per channel. By default each comes from the channel's name.

    >>> recording = Recording(np.zeros((2, 720)), 360, ["MLII", "PLETH"])
    >>> recording.duration, [kind.value for kind in recording.channel_types]
    (2.0, ['ecg', 'ppg'])
    """

    data: np.ndarray
    sample_rate: float
    channel_names: tuple[str, ...]
    signal_type: SignalType
    source: str | None
    metadata: Mapping[str, Any]
    units: tuple[str | None, ...]
    channel_types: tuple[SignalType, ...]

    def __init__(
        self,
        data: ArrayLike,
        sample_rate: float,
        channel_names: Sequence[str | None] = (),
        signal_type: SignalType | str | None = None,
        source: str | os.PathLike[str] | None = None,
        metadata: Mapping[str, Any] | None = None,
        units: Sequence[str | None] = (),
        *,
        channel_types: Sequence[SignalType | str] = (),
    ) -> None:
        samples, own_names = _samples_and_names(data)
        given_names = _as_tuple(channel_names) or own_names
        names = _one_per_channel("channel_names", given_names, len(samples))
        names = tuple(f"ch{i}" if name in (None, "") else str(name) for i, name in enumerate(names))
        units = _one_per_channel("units", units, len(samples))
        sample_rate = check_rate(sample_rate)
        types = _types_of(names, units, sample_rate, signal_type, channel_types)
        vars(self).update(  # a frozen dataclass refuses plain assignment
            data=samples,
            sample_rate=sample_rate,
            channel_names=names,
            signal_type=_common_type(types),
            source=source_name(source),
            metadata=dict(metadata or {}),
            units=units,
            channel_types=types,
        )

    @property
    def n_channels(self) -> int:
        """Number of channels."""
        return self.data.shape[0]

    @property
    def n_samples(self) -> int:
        """Samples per channel."""
        return self.data.shape[1]

    @property
    def duration(self) -> float:
        """Length in seconds."""
        return self.n_samples / self.sample_rate

    @property
    def warnings(self) -> tuple[str, ...]:
        """What the reader found missing, or had to repair or override."""
        return tuple(self.metadata.get("warnings", ()))

    def read(self, start: int, stop: int) -> np.ndarray:
        """Return samples `start` to `stop` as a (channels, samples) view."""
        return self.data[:, start:stop]

    def load(self) -> Recording:
        """Return this recording, so that callers need not ask whether one is lazy."""
        return self


@dataclass(frozen=True, eq=False)
class LazyRecording:
    """A `Recording` whose samples stay in the file until asked for, block by block.

    `read(start, stop)` returns float64 (channels, stop - start) for
    `0 <= start <= stop <= n_samples`, and may be called from several threads. The other fields
    are those of `Recording`.

    >>> lazy = LazyRecording(lambda start, stop: np.zeros((1, stop - start)), 500, 250, ("II",))
    >>> lazy.signal_type.value, lazy.load().data.shape
    ('ecg', (1, 500))
    """

    read: Callable[[int, int], np.ndarray]
    n_samples: int
    sample_rate: float
    channel_names: tuple[str, ...]
    signal_type: SignalType = None  # type: ignore[assignment]  # never None once constructed
    source: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    units: tuple[str | None, ...] = ()
    channel_types: tuple[SignalType, ...] = field(default=(), kw_only=True)

    def __post_init__(self) -> None:
        units = _one_per_channel("units", self.units, self.n_channels)
        types = _types_of(
            self.channel_names, units, self.sample_rate, self.signal_type, self.channel_types
        )
        vars(self).update(units=units, channel_types=types, signal_type=_common_type(types))

    @property
    def n_channels(self) -> int:
        """Number of channels."""
        return len(self.channel_names)

    @property
    def duration(self) -> float:
        """Length in seconds."""
        return self.n_samples / self.sample_rate

    @property
    def warnings(self) -> tuple[str, ...]:
        """What the reader found missing, or had to repair or override."""
        return tuple(self.metadata.get("warnings", ()))

    @cached_property
    def data(self) -> np.ndarray:
        """Every sample, read on first use and then kept. Prefer `read` for long recordings."""
        return self.load().data

    def load(self) -> Recording:
        """Read every sample into memory."""
        return Recording(
            self._read_all(),
            self.sample_rate,
            self.channel_names,
            source=self.source,
            metadata=self.metadata,
            units=self.units,
            channel_types=self.channel_types,
        )

    def _read_all(self) -> np.ndarray:
        """On all cores, and without a second copy of the whole."""
        block = max(1, _VALUES_PER_BLOCK // self.n_channels)
        if self.n_samples <= 2 * block:
            return self.read(0, self.n_samples)
        data = np.empty((self.n_channels, self.n_samples))

        def fill(start: int) -> None:
            stop = min(start + block, self.n_samples)
            data[:, start:stop] = self.read(start, stop)

        list(thread_map(fill, range(0, self.n_samples, block)))
        return data


def _samples_and_names(data: Any) -> tuple[np.ndarray, tuple[str | None, ...]]:
    """The (channels, samples) array, and the names that a DataFrame or Series brings along."""
    labels = []
    if hasattr(data, "iloc"):
        labels = list(data.columns) if data.ndim == 2 else [data.name]
        if any(dtype.kind in "Mm" for dtype in np.ravel(data.dtypes)):
            raise InputError(
                "a column of times is no channel; as_recordings takes the rate from it"
            )
        data = data.to_numpy(na_value=np.nan).T
    samples = np.atleast_2d(as_samples(data))
    if samples.ndim > 2 or not len(samples):
        raise InputError(
            f"data must be (channels, samples) with at least one channel; got shape {samples.shape}"
        )
    return samples, tuple(label if isinstance(label, str) else None for label in labels)


def _types_of(
    names: Sequence[str],
    units: Sequence[str | None],
    rate: float,
    signal_type: SignalType | str | None,
    channel_types: Sequence[SignalType | str],
) -> tuple[SignalType, ...]:
    types = tuple(map(SignalType, channel_types))
    # `dataclasses.replace` hands back the GENERIC that only stands for a mix of types.
    is_copy_of_mix = signal_type is SignalType.GENERIC and len(set(types)) > 1
    if signal_type is not None and not is_copy_of_mix:
        return (SignalType(signal_type),) * len(names)
    if len(types) == len(names) or (types and not is_copy_of_mix):
        return _one_per_channel("channel_types", types, len(names))
    guesses = [guess_type(name, unit, rate) for name, unit in zip(names, units, strict=True)]
    return tuple(guess or SignalType.GENERIC for guess in guesses)


def _common_type(types: Sequence[SignalType]) -> SignalType:
    return types[0] if len(set(types)) == 1 else SignalType.GENERIC


def _as_tuple(values: Sequence[Any] | None) -> tuple[Any, ...]:
    if values is None:
        return ()
    return (values,) if isinstance(values, str) else tuple(values)


def _one_per_channel(name: str, values: Sequence[Any], n_channels: int) -> tuple[Any, ...]:
    values = _as_tuple(values)
    if values and len(values) != n_channels:
        raise InputError(f"{name} has {len(values)} entries for {n_channels} channels")
    return values or (None,) * n_channels
