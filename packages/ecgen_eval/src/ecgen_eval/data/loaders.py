"""Files, folders and glob patterns as one dataset in mV."""

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from biocore import RecordingWarning, find_recordings, progress
from biocore.dsp import resample
from biocore.errors import InputError, describe
from ecgen_eval.data.dataset import ECGDataset, LazyRecords, lead_key
from ecgen_eval.data.files import LoadOptions, open_ecg_file

PathLike = str | os.PathLike[str]
_MOST_VALUES_IN_MEMORY = 1 << 25  # 256 MB; a larger set is read from its files as it is needed


def load_ecg(
    paths: PathLike | Iterable[PathLike],
    *,
    label: str | None = None,
    max_samples: int | None = None,
    **options: Any,
) -> ECGDataset:
    """Load recordings of any supported format from files, folders (with their subfolders) and glob patterns.

    Shorter recordings and absent leads are padded with NaN, and slower ones are resampled to the fastest rate, with a
    warning. Among several files, one that cannot be read is skipped with a warning.

    Args:
        paths: One or several.
        label: What to call the set; by default the first path's name.
        max_samples: Load only the first so many recordings.
        options: Those of `LoadOptions`.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if max_samples is not None and max_samples < 1:
        raise InputError(f"max_samples (--max-samples) must be at least 1; got {max_samples}")
    parts = _open_all(
        find_recordings(given),
        LoadOptions(**options),
        not Path(given[0]).is_dir(),
        max_samples or np.inf,
    )
    dataset = parts[0] if len(parts) == 1 else _joined(parts)
    if max_samples and max_samples < dataset.n_samples:
        dataset = dataset.take(np.arange(max_samples))
    data = (
        dataset.data[:] if np.prod(dataset.data.shape) <= _MOST_VALUES_IN_MEMORY else dataset.data
    )
    return replace(
        dataset, data=data, source_path=str(given[0]), label=label or Path(given[0]).resolve().stem
    )


def load_ecg_npy(
    path: PathLike, fs: float | None = None, lead_names: Sequence[str] | None = None, **options: Any
) -> ECGDataset:
    """Load an (N, L, T), (N, T, L) or (N, T) array from NPY, NPZ, MATLAB or HDF5. For `options` see `load_ecg`."""
    return load_ecg(path, fs=fs, lead_names=lead_names, **options)


def load_ecg_wfdb(path: PathLike | Iterable[PathLike], **options: Any) -> ECGDataset:
    """Load one WFDB record, several, or those of a folder. For `options` see `load_ecg`."""
    return load_ecg(path, **options)


def load_ecg_folder(
    path: PathLike, fs: float | None = None, lead_names: Sequence[str] | None = None, **options: Any
) -> ECGDataset:
    """Load every recording in a folder and its subfolders. For `options` see `load_ecg`."""
    return load_ecg(path, fs=fs, lead_names=lead_names, **options)


def _open_all(
    paths: Sequence[str], options: LoadOptions, named: bool, most: float
) -> list[ECGDataset]:
    parts, errors, notes, count = [], [], [], 0
    for done, path in enumerate(paths, 1):
        try:
            part, repairs = open_ecg_file(path, options, alone=named and len(paths) == 1)
        except (ValueError, OSError, ImportError) as error:
            errors.append(error)
            continue
        parts.append(part)
        notes += [f"{path}: {repair}" for repair in repairs]
        count += part.n_samples
        progress.report("opening", len(paths) if count >= most else done, len(paths))
        if count >= most:
            break
    if not parts:
        raise errors[0]
    if len(rates := {part.fs for part in parts}) > 1:
        notes.append(
            f"the files have {len(rates)} different rates; all are resampled to {max(rates):g} Hz"
        )
    for note in [*(f"skipped {describe(error)}" for error in errors), *notes]:
        warnings.warn(note, RecordingWarning, stacklevel=3)
    return parts


def _joined(parts: Sequence[ECGDataset]) -> ECGDataset:
    fs, leads = (
        max(part.fs for part in parts),
        {lead_key(name): name for part in parts for name in part.lead_names},
    )
    rows, firsts = (
        {key: row for row, key in enumerate(leads)},
        np.cumsum([0, *(part.n_samples for part in parts)]),
    )
    lengths = [int(np.ceil(part.n_timepoints * fs / part.fs - 1e-9)) for part in parts]

    def read(records: np.ndarray, start: int, stop: int) -> np.ndarray:
        out, owners = (
            np.full((len(records), len(leads), stop - start), np.nan),
            np.searchsorted(firsts, records, "right") - 1,
        )
        for k in np.unique(owners):
            if (end := min(stop, lengths[k])) > start:
                block = _at_rate(parts[k], records[owners == k] - firsts[k], fs, start, end)
                out[
                    np.flatnonzero(owners == k)[:, None],
                    [rows[lead_key(name)] for name in parts[k].lead_names],
                    : end - start,
                ] = block
        return out

    counts, seen = np.diff(firsts), Counter(name for part in parts for name in part.file_names)
    names = [
        name if seen[name] == 1 else str(Path(part.source_path or "").with_name(name))
        for part in parts
        for name in part.file_names
    ]
    data, in_mv = (
        LazyRecords((len(names), len(leads), max(lengths)), read),
        np.concatenate([part.in_mv for part in parts]),
    )
    return ECGDataset(
        data,
        list(leads.values()),
        fs,
        file_names=names,
        lengths=np.repeat(lengths, counts),
        in_mv=in_mv,
    )


def _at_rate(part: ECGDataset, records: np.ndarray, fs: float, start: int, stop: int) -> np.ndarray:
    if part.fs == fs:
        return part.read(records, start, stop)
    second = max(
        0, int(start / fs) - 1
    )  # whole seconds before and after keep the filter's edges out of the result
    block = part.read(
        records, round(second * part.fs), min(part.n_timepoints, round((stop / fs + 1) * part.fs))
    )
    wanted = np.arange(start, stop) - round(second * fs)
    resampled = resample(block, part.fs, fs).take(wanted, axis=2, mode="clip")
    return np.where(
        np.isfinite(block).take((wanted * part.fs / fs).astype(int), axis=2, mode="clip"),
        resampled,
        np.nan,
    )
