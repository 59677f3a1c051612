"""Sample masks as files, written in blocks."""

import os
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from biocore.errors import InputError
from biocore.output import TABLE_SUFFIXES, check_output, table_writer, whole_file
from biosqi.result import AnalysisResult
from biosqi.result.masks import Pieces, expand, pieces

MASK_SUFFIXES = (".npy", ".npz", *TABLE_SUFFIXES)
_SAMPLES_PER_BLOCK = 1 << 19


def write_masks(
    files: Iterable[Sequence[AnalysisResult]], path: str | os.PathLike[str], *, many: bool = False
) -> None:
    """Write the masks of one file's results or, if `many`, of several files'.

    One file at one rate is shaped like its data: (channels, samples) in `.npy`, and a column per channel in a table.
    Otherwise a table has a row per sample and channel. `.npz` has an array per channel, named `FILE/CHANNEL` if `many`.
    """
    path, files = Path(path), iter(files)
    suffix, first = check_output(path, MASK_SUFFIXES), next(files)
    is_one_array = (
        not many and len({(result.sample_rate, result.n_samples) for result in first}) == 1
    )
    channels = (channel for results in chain([first], files) for channel in _in_file_order(results))
    if suffix == ".npy":
        if not is_one_array:
            raise InputError(
                f"{path}: one array cannot hold several files or rates; write .npz, or choose with --channel"
            )
        cuts = [cut for _, _, cut in channels]
        with whole_file(path) as draft, draft.open("wb") as file:
            _write_array(file, cuts, (len(cuts), first[0].n_samples))
    elif suffix == ".npz":
        with (
            whole_file(path) as draft,
            zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            for result, name, cut in channels:
                parts = [
                    *(Path(result.source or "").parts if many else ()),
                    name.replace("/", "_").replace("\\", "_"),
                ]
                key = (
                    "/".join(part for part in parts[:-1] if part.strip("./\\"))
                    + "/" * many
                    + parts[-1]
                )
                with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                    _write_array(member, [cut], (result.n_samples,))
    else:
        with table_writer(path) as write:
            for table in _wide(list(channels)) if is_one_array else _long(channels):
                write(table)


Channel = tuple[AnalysisResult, str, Pieces]


def _in_file_order(results: Sequence[AnalysisResult]) -> Iterator[Channel]:
    order = sorted(
        (number, k, channel)
        for k, result in enumerate(results)
        for channel, number in enumerate(result.channel_numbers)
    )
    return (
        (results[k], results[k].channel_names[channel], pieces(results[k], channel))
        for _, k, channel in order
    )


def _blocks(n_samples: int) -> list[tuple[int, int]]:
    return [
        (start, min(start + _SAMPLES_PER_BLOCK, n_samples))
        for start in range(0, max(n_samples, 1), _SAMPLES_PER_BLOCK)
    ]


def _write_array(file: IO[bytes], cuts: Sequence[Pieces], shape: tuple[int, ...]) -> None:
    np.lib.format.write_array_header_1_0(
        file, {"descr": "|b1", "fortran_order": False, "shape": shape}
    )
    for cut in cuts:
        for block in _blocks(shape[-1]):
            file.write(expand(cut, *block).tobytes())


def _wide(channels: Sequence[Channel]) -> Iterator[pd.DataFrame]:
    for block in _blocks(channels[0][0].n_samples):
        yield pd.DataFrame({name: expand(cut, *block).view(np.uint8) for _, name, cut in channels})


def _long(channels: Iterable[Channel]) -> Iterator[pd.DataFrame]:
    for result, name, cut in channels:
        for block in _blocks(result.n_samples):
            usable = expand(cut, *block).view(np.uint8)
            yield pd.DataFrame(
                {
                    "file": result.source,
                    "channel": name,
                    "sample": np.arange(*block),
                    "usable": usable,
                }
            )
