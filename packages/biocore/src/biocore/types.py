"""The recording types that both tools work on."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any

import numpy as np

from biocore.errors import InputError
from biocore.parallel import thread_map

_PIECE = 1 << 19  # values


class SignalType(str, Enum):  # noqa: UP042 (the public interface fixes these bases)
    """What a channel measures. `SignalType("ECG")` accepts any letter case."""

    ECG = "ecg"
    PPG = "ppg"
    EEG = "eeg"
    RESP = "resp"
    ABP = "abp"
    EDA = "eda"
    EMG = "emg"
    EOG = "eog"
    AUX = "aux"
    GENERIC = "generic"

    @classmethod
    def _missing_(cls, value: object) -> SignalType:
        for member in cls:
            if member.value == str(value).strip().lower():
                return member
        raise InputError(
            f"signal_type must be one of {', '.join(m.value for m in cls)}; got {value!r}"
        )


def source_name(path: str | os.PathLike[str] | None) -> str | None:
    """Return the path as a normalised string, or `None` for `None`."""
    return None if path is None else str(Path(path))


def check_rate(sample_rate: float, name: str = "sample_rate") -> float:
    """Return the rate in Hz as a float; raise `ValueError`, naming `name`, unless it is finite and positive."""
    if not (math.isfinite(sample_rate) and sample_rate > 0):
        raise InputError(f"{name} must be finite and positive; got {sample_rate!r}")
    return float(sample_rate)


@dataclass(frozen=True, eq=False)
class Recording:
    """Channels that share one rate and one signal type, held in memory.

    Attributes:
        data: float64, (channels, samples), as the file states them. NaN is a missing sample.
        sample_rate: Samples per second.
        channel_names: One per channel; missing ones become `ch0`, `ch1`, ...
        signal_type: The enum, or its name in any letter case.
        source: The file that it came from, if any.
        metadata: What the reader learned. `start_time` is the first sample's clock time, where the file has one.
        units: One per channel, `None` where unknown.
    """

    data: np.ndarray
    sample_rate: float
    channel_names: Sequence[str] = ()
    signal_type: SignalType = SignalType.GENERIC
    source: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    units: Sequence[str | None] = ()

    def __post_init__(self) -> None:
        data = np.atleast_2d(np.asarray(self.data, dtype=np.float64))
        if data.ndim > 2 or not len(data):
            raise InputError(
                f"data must be (channels, samples) with at least one channel; got shape {data.shape}"
            )
        names = _one_per_channel("channel_names", self.channel_names, len(data))
        normalised = {
            "data": data,
            "sample_rate": check_rate(self.sample_rate),
            "channel_names": tuple(
                f"ch{i}" if name in (None, "") else str(name) for i, name in enumerate(names)
            ),
            "signal_type": SignalType(self.signal_type),
            "source": source_name(self.source),
            "metadata": dict(self.metadata),
            "units": _one_per_channel("units", self.units, len(data)),
        }
        for name, value in normalised.items():
            object.__setattr__(self, name, value)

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

    def read(self, start: int, stop: int) -> np.ndarray:
        """Return samples `start` to `stop` as a (channels, samples) view, as `LazyRecording.read` does from a file."""
        return self.data[:, start:stop]


@dataclass(frozen=True, eq=False)
class LazyRecording:
    """A `Recording` whose samples stay in the file until asked for, so that long ones go through in blocks.

    `read(start, stop)` returns float64 (channels, stop - start) for `0 <= start <= stop <= n_samples`, and may be
    called from several threads. The other fields are those of `Recording`.
    """

    read: Callable[[int, int], np.ndarray]
    n_samples: int
    sample_rate: float
    channel_names: tuple[str, ...]
    signal_type: SignalType
    source: str | None
    metadata: Mapping[str, Any]
    units: tuple[str | None, ...]

    @property
    def n_channels(self) -> int:
        """Number of channels."""
        return len(self.channel_names)

    @property
    def duration(self) -> float:
        """Length in seconds."""
        return self.n_samples / self.sample_rate

    def load(self) -> Recording:
        """Read every sample into memory."""
        data = (
            self._read_in_pieces()
            if self.n_channels * self.n_samples > 2 * _PIECE
            else self.read(0, self.n_samples)
        )
        return Recording(
            data,
            self.sample_rate,
            self.channel_names,
            self.signal_type,
            self.source,
            self.metadata,
            self.units,
        )

    def _read_in_pieces(self) -> np.ndarray:
        """On all cores, and without a second copy of the whole."""
        data, step = np.empty((self.n_channels, self.n_samples)), max(1, _PIECE // self.n_channels)

        def fill(start: int) -> None:
            data[:, start : start + step] = self.read(start, min(start + step, self.n_samples))

        list(thread_map(fill, range(0, self.n_samples, step)))
        return data


def _one_per_channel(name: str, values: Sequence[Any], n_channels: int) -> tuple[Any, ...]:
    values = (values,) if isinstance(values, str) else tuple(values)
    if values and len(values) != n_channels:
        raise InputError(f"{name} has {len(values)} entries for {n_channels} channels")
    return values or (None,) * n_channels
