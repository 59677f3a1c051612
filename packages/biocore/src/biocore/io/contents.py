"""What passes between a format and the readers."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from biocore.errors import InputError, NoWaveformError, OptionalDependencyError
from biocore.types import SignalType, check_rate

type Read = Callable[[Sequence[int], int, int], np.ndarray]


@dataclass(frozen=True)
class ReadOptions:
    """The options that every reader takes as keywords.

    Attributes:
        sample_rate: Hz. It overrides the rate of a table or an array, with a warning, and must
            agree with any other header.
        signal_type: The type of every channel, instead of the one that its name suggests.
        channel_axis: Which axis of an array holds the channels; by default the shorter. In a text
            file, 0 means a row for each channel.
        channels: The names of the channels to read, in any letter case.
        start: Seconds from the first sample at which to begin.
        stop: Seconds from the first sample at which to end.
        key: The array or sheet to read from a file that holds several.
        decimal: The decimal mark of a text file, `.` or `,`, where the file leaves it in doubt.
        default_sample_rate: Hz, used only if the file states no rate: the choice for many files.

    >>> ReadOptions(channels=["II"], start=60).stop is None
    True
    """

    sample_rate: float | None = None
    signal_type: SignalType | str | None = None
    channel_axis: int | None = None
    channels: Sequence[str] | None = None
    start: float = 0.0
    stop: float | None = None
    key: str | None = None
    decimal: str | None = None
    default_sample_rate: float | None = None

    def __post_init__(self) -> None:
        for rate in (self.sample_rate, self.default_sample_rate):
            if rate is not None:
                check_rate(rate)
        if self.signal_type is not None:
            SignalType(self.signal_type)
        stop = math.inf if self.stop is None else self.stop
        if not (0 <= self.start <= stop and math.isfinite(self.start)):
            raise InputError(
                f"the time range needs 0 <= start <= stop; got {self.start} to {self.stop} s"
            )
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal must be '.' or ','; got {self.decimal!r}")


class Channel(NamedTuple):
    """One channel as its source describes it.

    Its type is `signal_type` if the source states one, else what its name suggests, else
    `fallback_type`. `rate` is in Hz, or `None` where the source states none. `delay` is the
    seconds by which it starts after the source's earliest channel.
    """

    name: str | None
    unit: str | None
    rate: float | None
    n_samples: int
    fallback_type: SignalType = SignalType.GENERIC
    signal_type: SignalType | None = None
    delay: float = 0.0


@dataclass(frozen=True)
class Contents:
    """A source's channels.

    Attributes:
        channels: All of them, whatever their rates.
        read: `read(indices, start, stop)` gives float64 (channels, samples), all at one rate.
        metadata: What else was learned, such as `start_time` and `warnings`.
        units_key: Under which the metadata lists the chosen channels' units.
        has_header_rate: If so, a caller's rate must agree; otherwise it overrides.
        why_no_rate: What to tell the user if a rate is missing.
    """

    channels: Sequence[Channel]
    read: Read
    metadata: dict[str, Any] = field(default_factory=dict)
    units_key: str = "units"
    has_header_rate: bool = True
    why_no_rate: str = "it states no sample rate"


def from_rows(rows: Sequence[np.ndarray]) -> Read:
    """Return the `read` of channels that are already in memory."""

    def read(indices: Sequence[int], start: int, stop: int) -> np.ndarray:
        return np.array([rows[i][start:stop] for i in indices], dtype=np.float64)

    return read


def joined(streams: Sequence[Contents], starts: Sequence[float]) -> Contents:
    """Return the channels of several `streams`, which start at `starts` seconds on one clock."""
    if not streams:
        raise NoWaveformError("it holds no waveform")
    earliest = min(starts)
    channels = []
    origins = []  # each channel's stream, and its index there
    for stream, start in zip(streams, starts, strict=True):
        channels += [channel._replace(delay=start - earliest) for channel in stream.channels]
        origins += [(stream, index) for index in range(len(stream.channels))]

    def read(indices: Sequence[int], start: int, stop: int) -> np.ndarray:
        chosen = [origins[i] for i in indices]
        return np.concatenate([stream.read([index], start, stop) for stream, index in chosen])

    return Contents(channels, read, streams[starts.index(earliest)].metadata)


@contextmanager
def refusing(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong in reading a file into an `InputError` or `OSError` naming it."""
    try:
        yield
    except OptionalDependencyError, MemoryError:
        raise
    except InputError as error:
        kind = NoWaveformError if isinstance(error, NoWaveformError) else InputError
        raise kind(f"{path}: {str(error).removeprefix(f'{path}: ')}") from error
    except ValueError as error:
        raise InputError(f"{path}: it cannot be read, and may be corrupt: {error}") from error
    except Exception as error:  # libraries meet corrupt bytes with any exception at all
        if isinstance(error, OSError) and error.errno:
            raise OSError(error.errno, f"{path}: {error.strerror}", error.filename) from error
        raise InputError(
            f"{path}: the file is truncated or corrupt ({type(error).__name__}: {error})"
        ) from error
