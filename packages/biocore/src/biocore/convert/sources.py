"""The one entrance for every kind of source."""

import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from biocore.errors import InputError
from biocore.io.array_files import StoredArray
from biocore.io.arrays import SignalArray, array_contents
from biocore.io.assembly import assemble, only_rate
from biocore.io.contents import Channel, Contents, ReadOptions, refusing
from biocore.io.formats import local_path
from biocore.io.readers import open_contents, pass_on_warnings
from biocore.types import LazyRecording, Recording, SignalType, source_name
from biocore.types.recording import as_samples

# A path, a recording, an array, list or tensor, a Series or DataFrame, a `wfdb.Record` or an MNE
# `Raw`. Naming those types would import their libraries.
type Source = Any
type AnyRecording = Recording | LazyRecording

_NO_OPTIONS = ReadOptions()


def as_recordings(
    source: Source,
    *,
    sample_rate: float | None = None,
    channel_names: Sequence[str] | None = None,
    signal_type: SignalType | str | None = None,
    unit: str | None = None,
    **options: Any,
) -> tuple[AnyRecording, ...]:
    """Return one recording for each rate and signal type in `source`.

    Files, memory-mapped arrays and an MNE `Raw` that is not preloaded give a `LazyRecording`, so
    that long ones can go through in blocks.

    Args:
        source: A path, a recording, anything that NumPy can turn into an array, a Series or
            DataFrame (a time index or column gives the rate and the gaps), a `wfdb.Record` or an
            MNE `Raw`.
        sample_rate: Hz. It overrides the rate of a table or an array, and must agree with a header.
        channel_names: A name for every channel, in place of the source's own.
        signal_type: The type of every channel, in place of the one that its name suggests.
        unit: The unit of every channel, in place of the source's own.
        **options: See `ReadOptions`.

    >>> parts = as_recordings(np.zeros((500, 2)), sample_rate=125, channel_names=["II", "PLETH"])
    >>> [(part.signal_type.value, part.duration) for part in parts]
    [('ecg', 4.0), ('ppg', 4.0)]
    """
    reading = ReadOptions(sample_rate, signal_type, **options)
    return _convert(source, reading, channel_names, unit, split_types=True)


def as_recording(
    source: Source,
    *,
    sample_rate: float | None = None,
    channel_names: Sequence[str] | None = None,
    signal_type: SignalType | str | None = None,
    unit: str | None = None,
    **options: Any,
) -> AnyRecording:
    """Like `as_recordings`, but keep all types together; the channels must share one rate.

    >>> as_recording([[0, 1, 0], [2, 3, 2]], sample_rate=125).channel_names
    ('ch0', 'ch1')
    """
    reading = ReadOptions(sample_rate, signal_type, **options)
    return _convert(source, reading, channel_names, unit, split_types=False)[0]


def _convert(
    source: Source,
    options: ReadOptions,
    names: Sequence[str] | None,
    unit: str | None,
    *,
    split_types: bool,
) -> tuple[AnyRecording, ...]:
    is_recording = isinstance(source, Recording | LazyRecording)
    is_unchanged = names is None and unit is None and options == _NO_OPTIONS
    if is_recording and is_unchanged and not (split_types and len(set(source.channel_types)) > 1):
        return (source,)
    path = local_path(source) if isinstance(source, str | os.PathLike) else None
    with refusing(path) if path else nullcontext():
        contents = open_contents(path, options) if path else _contents(source, options)
        origin = source.source if is_recording else source_name(path)
        parts = assemble(
            _relabelled(contents, names, unit), options, origin, split_types=split_types
        )
        if not split_types:
            only_rate(parts)
    if not is_recording:  # whoever read that one was warned then
        pass_on_warnings(parts)
    if path or _is_on_disk(source):
        return parts
    return tuple(part.load() for part in parts)


def _contents(source: Source, options: ReadOptions) -> Contents:
    """Each adapter is imported only when needed, since it may import its library."""
    if isinstance(source, Recording | LazyRecording):
        return _recording_contents(source)
    if _is_instance(source, "pandas", "DataFrame", "Series"):
        from biocore.io.frames import frame_contents

        return frame_contents(source, options)
    if _is_instance(source, "mne.io", "BaseRaw"):
        from biocore.io.mne_raw import raw_contents

        return raw_contents(source)
    if _is_instance(source, "wfdb", "Record", "MultiRecord", "RecordData"):
        from biocore.convert.wfdb_records import record_contents

        return record_contents(source)
    return _array_contents(source, options)


def _is_instance(source: Source, library: str, *class_names: str) -> bool:
    """Without importing the library: if the caller has not, this is none of its objects."""
    module = sys.modules.get(library)
    return any(isinstance(source, getattr(module, name, ())) for name in class_names)


def _is_on_disk(source: Source) -> bool:
    if _is_instance(source, "mne.io", "BaseRaw"):
        return not source.preload
    return isinstance(source, LazyRecording | np.memmap)


def _array_contents(source: Source, options: ReadOptions) -> Contents:
    is_array_like = hasattr(source, "__array__") or isinstance(source, Sequence)
    if not is_array_like or np.isscalar(source):
        raise InputError(
            "a recording must be a path, a Recording, an array, a Series or DataFrame, a "
            f"wfdb.Record or an MNE Raw; got {type(source).__name__}"
        )
    array = source if isinstance(source, np.memmap) else as_samples(source)
    return array_contents(SignalArray(StoredArray.of(array)), options)


def _recording_contents(recording: AnyRecording) -> Contents:
    channels = [
        Channel(name, unit, recording.sample_rate, recording.n_samples, signal_type=signal_type)
        for name, unit, signal_type in zip(
            recording.channel_names, recording.units, recording.channel_types, strict=True
        )
    ]

    def read(indices: Sequence[int], start: int, stop: int) -> np.ndarray:
        return recording.read(start, stop)[list(indices)]

    return Contents(channels, read, dict(recording.metadata))


def _relabelled(contents: Contents, names: Sequence[str] | None, unit: str | None) -> Contents:
    channels = list(contents.channels)
    if unit is not None:
        channels = [channel._replace(unit=unit) for channel in channels]
    if names is not None:
        names = [names] if isinstance(names, str) else list(names)
        if len(names) != len(channels):
            raise InputError(f"channel_names has {len(names)} entries for {len(channels)} channels")
        channels = list(map(_renamed, channels, names, strict=True))
    return replace(contents, channels=channels)


def _renamed(channel: Channel, name: str) -> Channel:
    """The new name gives the type; if it suggests none, the old type stays."""
    old_type = channel.signal_type or channel.fallback_type
    return channel._replace(name=str(name), signal_type=None, fallback_type=old_type)
