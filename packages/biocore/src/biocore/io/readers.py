"""The public readers: choose the format, then the channels, rate, types and time range."""

import datetime
import importlib
import os
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from biocore.errors import InputError, RecordingWarning
from biocore.io.channel_types import guess_type
from biocore.io.contents import Channel, Contents, ReadOptions, refusing
from biocore.io.formats import format_of, local_path
from biocore.types import LazyRecording, Recording, SignalType, check_rate, source_name

PathLike = str | os.PathLike[str]
Type = SignalType | str | None


def read_csv(
    path: PathLike, *, sample_rate: float | None = None, signal_type: Type = None, **options: Any
) -> Recording:
    """Read delimited text: a row per sample, a column per channel, header optional. For `options` see `ReadOptions`."""
    return _read_one(
        path, "text.reader", sample_rate=sample_rate, signal_type=signal_type, **options
    )


def read_numpy(
    path: PathLike,
    *,
    sample_rate: float | None = None,
    signal_type: Type = None,
    channel_axis: int | None = None,
    **options: Any,
) -> Recording:
    """Read `.npy` or `.npz`, without ever unpickling. For `options` see `ReadOptions`."""
    return _read_one(
        path,
        "arrays",
        sample_rate=sample_rate,
        signal_type=signal_type,
        channel_axis=channel_axis,
        **options,
    )


def read_edf(path: PathLike, *, signal_type: Type = None, **options: Any) -> Recording:
    """Read EDF, EDF+ or BDF. For `options` see `ReadOptions`."""
    return _read_one(path, "edf", signal_type=signal_type, **options)


def read_wfdb(path: PathLike, *, signal_type: Type = None, **options: Any) -> Recording:
    """Read a WFDB record by its `.hea`, `.dat` or bare name. For `options` see `ReadOptions`."""
    return _read_one(path, "wfdb", signal_type=signal_type, **options)


def read_recording(
    path: PathLike,
    *,
    sample_rate: float | None = None,
    signal_type: Type = None,
    channel_axis: int | None = None,
    **options: Any,
) -> Recording:
    """Read any supported file whose channels share one rate. For `options` see `ReadOptions`.

    Raises:
        ValueError: The file cannot be read without guessing; the message names it, the cause and any option that helps.
        OSError: The file cannot be opened.
    """
    return _read_one(
        path,
        None,
        sample_rate=sample_rate,
        signal_type=signal_type,
        channel_axis=channel_axis,
        **options,
    )


def read_recordings(
    path: PathLike, *, sample_rate: float | None = None, **options: Any
) -> tuple[Recording, ...]:
    """Read any supported file as one `Recording` per rate and signal type. For `options` see `ReadOptions`."""
    parts = open_recordings(path, sample_rate=sample_rate, **options)
    _pass_on_warnings(parts[0], stacklevel=3)
    return tuple(part.load() for part in parts)


def open_recordings(path: PathLike, **options: Any) -> tuple[LazyRecording, ...]:
    """Like `read_recordings`, but leave the samples in the file. Repairs are listed in `metadata["warnings"]`."""
    return _open(path, None, ReadOptions(**options), split_types=True)


def _read_one(path: PathLike, format_name: str | None, **options: Any) -> Recording:
    parts = _open(path, format_name, ReadOptions(**options), split_types=False)
    if len(parts) > 1:
        rates = "; ".join(
            f"{', '.join(part.channel_names)} at {part.sample_rate:g} Hz" for part in parts
        )
        raise InputError(
            f"{path}: the rates differ ({rates}); choose with channels= or use read_recordings"
        )
    _pass_on_warnings(parts[0], stacklevel=4)
    return parts[0].load()


def _pass_on_warnings(part: LazyRecording, stacklevel: int) -> None:
    for message in part.metadata.get("warnings", ()):
        warnings.warn(f"{part.source}: {message}", RecordingWarning, stacklevel=stacklevel)


def _open(
    given: PathLike, format_name: str | None, options: ReadOptions, split_types: bool
) -> tuple[LazyRecording, ...]:
    path = local_path(given)
    with refusing(path):
        module = importlib.import_module(f"biocore.io.{format_name or format_of(path)}")
        contents: Contents = module.open_file(path, options)
        if not contents.channels:
            raise InputError("it holds no waveform, only annotations")
        channels = _with_unique_names(contents.channels)
        types = [
            SignalType(options.signal_type or guess_type(c.name) or c.fallback_type)
            for c in channels
        ]
        chosen = _chosen(channels, options.channels)
        _check_callers_rate([channels[i].rate for i in chosen], options.sample_rate)
        groups: dict[tuple[Any, ...], list[int]] = {}
        for i in chosen:
            groups.setdefault(
                (channels[i].rate, channels[i].n_samples, split_types and types[i]), []
            ).append(i)
        contents = replace(contents, channels=channels)
        return tuple(
            _part(path, contents, group, {types[i] for i in group}, options)
            for group in groups.values()
        )


def _with_unique_names(channels: Sequence[Channel]) -> list[Channel]:
    seen: Counter[str] = Counter()
    named = []
    for i, channel in enumerate(channels):
        name = (channel.name or "").strip() or f"ch{i}"
        seen[name] += 1
        unique = name if seen[name] == 1 else f"{name} ({seen[name]})"
        named.append(channel if unique == channel.name else replace(channel, name=unique))
    return named


def _chosen(channels: Sequence[Channel], wanted: Sequence[str] | None) -> list[int]:
    if not wanted:
        return list(range(len(channels)))
    names = [str(channel.name) for channel in channels]
    index = {name.casefold(): i for i, name in enumerate(names)}
    wanted = [wanted] if isinstance(wanted, str) else wanted
    if missing := [name for name in wanted if name.casefold() not in index]:
        raise InputError(f"it has no channel {missing[0]!r}; the channels are {', '.join(names)}")
    return list(
        dict.fromkeys(
            names.index(name) if name in names else index[name.casefold()] for name in wanted
        )
    )


def _check_callers_rate(rates: Sequence[float | None], callers: float | None) -> None:
    """Formats in which the caller's rate wins have already applied it."""
    for rate in set(rates):
        if rate is None:
            raise InputError("it states no sample rate; give one with sample_rate= (--sample-rate)")
        check_rate(rate, "its sample rate")
        if callers is not None and abs(rate - callers) > 1e-6 * rate:
            raise InputError(
                f"its header says {rate:g} Hz, but sample_rate= (--sample-rate) says {callers:g}"
            )


def _part(
    path: Path, contents: Contents, indices: list[int], types: set[SignalType], options: ReadOptions
) -> LazyRecording:
    channels = [contents.channels[i] for i in indices]
    rate, length = float(channels[0].rate or 0), channels[0].n_samples
    first = round(options.start * rate)
    last = length if options.stop is None else round(min(options.stop * rate, length))
    if first and first >= length:
        raise InputError(f"it ends at {length / rate:g} s, before the start of {options.start:g} s")

    def read(start: int, stop: int) -> np.ndarray:
        with refusing(path):
            return (
                contents.read(indices, first + start, first + stop)
                if stop > start
                else np.empty((len(indices), 0))
            )

    units = tuple(channel.unit or None for channel in channels)
    metadata: dict[str, Any] = contents.metadata | {
        contents.units_key: list(units),
        "channel_numbers": indices,
    }
    if first:
        metadata["start_seconds"] = first / rate
        if "start_time" in metadata:
            metadata["start_time"] = later(metadata["start_time"], first / rate)
    kind = types.pop() if len(types) == 1 else SignalType.GENERIC
    names = tuple(str(channel.name) for channel in channels)
    return LazyRecording(read, last - first, rate, names, kind, source_name(path), metadata, units)


def later(
    moment: datetime.datetime | datetime.time, seconds: float
) -> datetime.datetime | datetime.time:
    """Add seconds to a start time, which is a time of day where the file gives no date."""
    if isinstance(moment, datetime.datetime):
        return moment + datetime.timedelta(seconds=seconds)
    return (
        datetime.datetime.combine(datetime.date.min, moment) + datetime.timedelta(seconds=seconds)
    ).time()
