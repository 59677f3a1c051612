"""The public readers. Each takes the keywords of `ReadOptions`.

A file that cannot be read without guessing raises `InputError`, which names it, the cause and any
option that helps. One that cannot be opened raises `OSError`.
"""

import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from biocore.errors import RecordingWarning
from biocore.io.assembly import assemble, only_rate
from biocore.io.contents import Contents, ReadOptions, refusing
from biocore.io.formats import TEXT, format_of, import_format, local_path
from biocore.types import LazyRecording, Recording, SignalType, source_name

type PathLike = str | os.PathLike[str]
type TypeName = SignalType | str | None

_OWN_FOLDER = str(Path(__file__).parents[1])


def read_csv(
    path: PathLike,
    *,
    sample_rate: float | None = None,
    signal_type: TypeName = None,
    **options: Any,
) -> Recording:
    """Read delimited text: a row per sample, a column per channel, header optional.

    Args:
        path: The file, which may be gzipped.
        sample_rate: Hz, in place of what a time column or a line above the table says.
        signal_type: The type of every channel, in place of the one that its name suggests.
        **options: See `ReadOptions`.

    >>> path = getfixture("tmp_path") / "strip.csv"
    >>> _ = path.write_text("time (s),II (mV)\\n0,0.1\\n0.004,0.3\\n0.008,0.2\\n")
    >>> recording = read_csv(path)
    >>> recording.channel_names, recording.units, recording.sample_rate
    (('II',), ('mV',), 250.0)
    """
    return _read_one(path, TEXT, ReadOptions(sample_rate, signal_type, **options))


def read_numpy(
    path: PathLike,
    *,
    sample_rate: float | None = None,
    signal_type: TypeName = None,
    channel_axis: int | None = None,
    **options: Any,
) -> Recording:
    """Read `.npy` or `.npz`, without ever unpickling.

    Args:
        path: The file. An `.npz` may hold `data`, `sample_rate` or `fs`, and `channel_names`.
        sample_rate: Hz, in place of what the file says.
        signal_type: The type of every channel, in place of the one that its name suggests.
        channel_axis: Which axis holds the channels; by default the shorter.
        **options: See `ReadOptions`.

    >>> path = getfixture("tmp_path") / "strip.npz"
    >>> np.savez(path, data=np.zeros((1000, 2)), fs=500)
    >>> read_numpy(path).data.shape
    (2, 1000)
    """
    return _read_one(path, "arrays", ReadOptions(sample_rate, signal_type, channel_axis, **options))


def read_edf(path: PathLike, *, signal_type: TypeName = None, **options: Any) -> Recording:
    """Read EDF, EDF+ or BDF.

    Args:
        path: The file.
        signal_type: The type of every channel, in place of the one that its name suggests.
        **options: See `ReadOptions`.

    >>> import edfio
    >>> path = getfixture("tmp_path") / "night.edf"
    >>> edfio.Edf([edfio.EdfSignal(np.zeros(3000), 100, label="EEG Fpz-Cz")]).write(path)
    >>> read_edf(path, start=10).duration
    20.0
    """
    return _read_one(path, "edf", ReadOptions(signal_type=signal_type, **options))


def read_wfdb(path: PathLike, *, signal_type: TypeName = None, **options: Any) -> Recording:
    """Read a WFDB record.

    Args:
        path: Its `.hea`, its `.dat` or its bare name.
        signal_type: The type of every channel, in place of the one that its name suggests.
        **options: See `ReadOptions`.

    >>> folder = getfixture("tmp_path")
    >>> _ = (folder / "a.hea").write_text("a 1 360 2\\na.dat 16 200/mV 16 0 0 0 0 MLII\\n")
    >>> np.array([100, 200], "<i2").tofile(folder / "a.dat")
    >>> read_wfdb(folder / "a").data
    array([[0.5, 1. ]])
    """
    return _read_one(path, "wfdb", ReadOptions(signal_type=signal_type, **options))


def read_recording(
    path: PathLike,
    *,
    sample_rate: float | None = None,
    signal_type: TypeName = None,
    channel_axis: int | None = None,
    **options: Any,
) -> Recording:
    """Read a file of any format whose channels share one rate.

    Args:
        path: The file; its suffix, in any letter case, gives the format.
        sample_rate: Hz. It overrides the rate of a table or an array, and must agree with a header.
        signal_type: The type of every channel, in place of the one that its name suggests.
        channel_axis: Which axis of an array holds the channels; by default the shorter.
        **options: See `ReadOptions`.

    >>> path = getfixture("tmp_path") / "strip.npy"
    >>> np.save(path, np.zeros(1000))
    >>> read_recording(path, sample_rate=100).duration
    10.0
    """
    return _read_one(path, None, ReadOptions(sample_rate, signal_type, channel_axis, **options))


def read_recordings(
    path: PathLike, *, sample_rate: float | None = None, **options: Any
) -> tuple[Recording, ...]:
    """Read a file of any format as one `Recording` for each rate and signal type.

    Args:
        path: The file; its suffix, in any letter case, gives the format.
        sample_rate: Hz. It overrides the rate of a table or an array, and must agree with a header.
        **options: See `ReadOptions`.

    >>> path = getfixture("tmp_path") / "bedside.npz"
    >>> np.savez(path, data=np.zeros((3, 500)), fs=125, channel_names=["II", "PLETH", "V"])
    >>> [part.channel_names for part in read_recordings(path)]
    [('II', 'V'), ('PLETH',)]
    """
    parts = open_recordings(path, sample_rate=sample_rate, **options)
    pass_on_warnings(parts)
    return tuple(part.load() for part in parts)


def open_recordings(path: PathLike, **options: Any) -> tuple[LazyRecording, ...]:
    """Like `read_recordings`, but leave the samples in the file, and the warnings in `warnings`.

    >>> path = getfixture("tmp_path") / "holter.npy"
    >>> np.save(path, np.arange(100_000))
    >>> (holter,) = open_recordings(path, sample_rate=250)
    >>> holter.read(500, 503)
    array([[500., 501., 502.]])
    """
    file = local_path(path)
    reading = ReadOptions(**options)
    with refusing(file):
        return assemble(open_contents(file, reading), reading, source_name(file), split_types=True)


def open_contents(path: Path, options: ReadOptions, module: str | None = None) -> Contents:
    """Describe a file, as read by `module` or else by the one for its suffix."""
    contents: Contents = import_format(module or format_of(path)).open_file(path, options)

    def read(indices: Sequence[int], start: int, stop: int) -> np.ndarray:
        with refusing(path):
            return contents.read(indices, start, stop)

    return replace(contents, read=read)


def pass_on_warnings(parts: Sequence[Recording | LazyRecording]) -> None:
    """Issue a `RecordingWarning` for each note on a source's parts, which all carry the same."""
    for message in parts[0].warnings:
        text = f"{parts[0].source}: {message}" if parts[0].source else message
        warnings.warn(text, RecordingWarning, skip_file_prefixes=(_OWN_FOLDER,))


def _read_one(given: PathLike, module: str | None, options: ReadOptions) -> Recording:
    path = local_path(given)
    with refusing(path):
        contents = open_contents(path, options, module)
        recording = only_rate(assemble(contents, options, source_name(path), split_types=False))
    pass_on_warnings([recording])
    return recording.load()
