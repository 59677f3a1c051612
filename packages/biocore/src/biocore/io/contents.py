"""What passes between a format and the readers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from biocore.errors import InputError, OptionalDependencyError
from biocore.types import SignalType, check_rate

Read = Callable[[Sequence[int], int, int], np.ndarray]


@dataclass(frozen=True)
class ReadOptions:
    """The options that every reader takes as keywords.

    Attributes:
        sample_rate: Hz. It overrides the rate of a text or array file, and must agree with any other header.
        signal_type: The type of every channel, instead of the one that its name suggests.
        channel_axis: Which axis of an array holds the channels; by default the shorter.
        channels: The names of the channels to read, in any letter case.
        start: Seconds from the first sample at which to begin.
        stop: Seconds from the first sample at which to end.
        key: The array to read from an NPZ, MATLAB or HDF5 file that holds several.
        decimal: The decimal mark of a text file, `.` or `,`, where the file leaves it in doubt.
    """

    sample_rate: float | None = None
    signal_type: SignalType | str | None = None
    channel_axis: int | None = None
    channels: Sequence[str] | None = None
    start: float = 0.0
    stop: float | None = None
    key: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        if self.sample_rate is not None:
            check_rate(self.sample_rate)
        if self.signal_type is not None:
            SignalType(self.signal_type)
        if (
            not 0 <= self.start <= (np.inf if self.stop is None else self.stop)
            or self.start == np.inf
        ):
            raise InputError(
                f"the time range needs 0 <= start <= stop; got {self.start} to {self.stop} s"
            )
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal must be '.' or ','; got {self.decimal!r}")


@dataclass(frozen=True)
class Channel:
    """One channel as a file describes it. `fallback_type` holds where the name suggests none."""

    name: str | None
    unit: str | None
    rate: float | None
    n_samples: int
    fallback_type: SignalType = SignalType.GENERIC


@dataclass(frozen=True)
class Contents:
    """A file's channels. `read(indices, start, stop)` gives float64 (channels, samples) for channels of one rate."""

    channels: Sequence[Channel]
    read: Read
    metadata: dict[str, Any] = field(default_factory=dict)
    units_key: str = "units"  # under which the metadata lists the chosen channels' units


def from_rows(rows: Sequence[np.ndarray]) -> Read:
    """Return the `read` of channels that are already in memory."""
    return lambda indices, start, stop: np.array(
        [rows[i][start:stop] for i in indices], dtype=np.float64
    )


@contextmanager
def refusing(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong in reading a file into a `ValueError` or `OSError` that names it."""
    try:
        yield
    except OptionalDependencyError:
        raise
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error
    except Exception as error:  # libraries meet corrupt bytes with any exception at all
        if isinstance(error, OSError) and error.errno:
            raise OSError(error.errno, f"{path}: {error.strerror}", error.filename) from error
        raise InputError(
            f"{path}: the file is truncated or corrupt ({type(error).__name__}: {error})"
        ) from error
