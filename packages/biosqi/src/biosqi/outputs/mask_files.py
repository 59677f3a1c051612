"""Sample masks as files, written in blocks."""

import os
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pandas as pd

from biocore.errors import InputError
from biocore.output import TABLE_SUFFIXES, check_output, table_writer, whole_file
from biosqi.result import AnalysisResult
from biosqi.result.masks import ChannelMask

MASK_SUFFIXES = (".npy", ".npz", *TABLE_SUFFIXES)
_SAMPLES_PER_BLOCK = 1 << 19


class _Channel(NamedTuple):
    number: int  # its position in its file
    file: str | None
    name: str
    n_samples: int
    mask: ChannelMask


def write_masks(
    files: Iterable[Sequence[AnalysisResult]], path: str | os.PathLike[str], *, many: bool = False
) -> None:
    """Write to `path` the masks of one file's results or, if `many`, of several files'.

    One file at one rate is shaped like its data: (channels, samples) in `.npy`, and a column per
    channel in a table. Otherwise a table has a row per sample and channel. `.npz` has an array per
    channel, named `FILE/CHANNEL` if `many`.

    >>> from biosqi.demo import demo_result
    >>> write_masks([[demo_result()]], "mask.npy")
    >>> np.load("mask.npy").shape
    (2, 7500)
    """
    path = Path(path)
    suffix = check_output(path, MASK_SUFFIXES)
    later_files = iter(files)
    first_file = next(later_files)
    shapes = {(result.sample_rate, result.n_samples) for result in first_file}
    is_one_array = not many and len(shapes) == 1
    channels = chain.from_iterable(map(_in_file_order, chain([first_file], later_files)))
    if suffix == ".npz":
        _write_npz(channels, path, many)
    elif suffix != ".npy":
        with table_writer(path) as write:
            for table in _wide_tables(list(channels)) if is_one_array else _long_tables(channels):
                write(table)
    elif is_one_array:
        rows = list(channels)
        with whole_file(path) as draft, draft.open("wb") as file:
            _write_array(file, rows, (len(rows), rows[0].n_samples))
    else:
        raise InputError(
            f"{path}: one array cannot hold several files or rates; "
            "write .npz, or choose with --channel"
        )


def _in_file_order(results: Sequence[AnalysisResult]) -> list[_Channel]:
    channels = []
    for result in results:
        described = zip(
            result.channel_numbers, result.channel_names, result.channel_masks, strict=True
        )
        for number, name, mask in described:
            channels.append(_Channel(number, result.source, name, result.n_samples, mask))
    return sorted(channels, key=lambda channel: channel.number)


def _blocks(n_samples: int) -> Iterator[tuple[int, int]]:
    """Yield each block's start and stop; an empty recording has one empty block."""
    for start in range(0, max(n_samples, 1), _SAMPLES_PER_BLOCK):
        yield start, min(start + _SAMPLES_PER_BLOCK, n_samples)


def _write_npz(channels: Iterable[_Channel], path: Path, many: bool) -> None:
    with (
        whole_file(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for channel in channels:
            key = _archive_key(channel, many)
            with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                _write_array(member, [channel], (channel.n_samples,))


def _archive_key(channel: _Channel, many: bool) -> str:
    """Return a name that stays inside the folder into which the archive is unpacked."""
    name = channel.name.replace("/", "_").replace("\\", "_")
    if not many:
        return name
    folders = [part for part in Path(channel.file or "").parts if part.strip("./\\")]
    return "/".join([*folders, name])


def _write_array(file: IO[bytes], channels: Sequence[_Channel], shape: tuple[int, ...]) -> None:
    header = {"descr": "|b1", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
    for channel in channels:
        for start, stop in _blocks(channel.n_samples):
            file.write(channel.mask.to_samples(start, stop).tobytes())


def _wide_tables(channels: Sequence[_Channel]) -> Iterator[pd.DataFrame]:
    for start, stop in _blocks(channels[0].n_samples):
        columns = {channel.name: channel.mask.to_samples(start, stop) for channel in channels}
        yield pd.DataFrame(columns, dtype=np.uint8)


def _long_tables(channels: Iterable[_Channel]) -> Iterator[pd.DataFrame]:
    for channel in channels:
        for start, stop in _blocks(channel.n_samples):
            yield pd.DataFrame(
                {
                    "file": channel.file,
                    "channel": channel.name,
                    "sample": np.arange(start, stop),
                    "usable": channel.mask.to_samples(start, stop).view(np.uint8),
                }
            )
