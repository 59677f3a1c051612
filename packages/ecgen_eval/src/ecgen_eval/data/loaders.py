"""Files, folders and glob patterns as one dataset in mV."""

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from biocore import RecordingWarning, find_recordings, progress
from biocore.errors import InputError, OptionalDependencyError, describe
from ecgen_eval.data.dataset import ECGDataset
from ecgen_eval.data.files import LoadOptions, open_ecg_file
from ecgen_eval.data.joining import join, rate_warnings

type PathLike = str | os.PathLike[str]

_MOST_VALUES_IN_MEMORY = 1 << 25  # 256 MB; a larger set is read from its files as it is needed
_OWN_FOLDER = str(Path(__file__).parents[1])


def load_ecg(
    paths: PathLike | Iterable[PathLike],
    *,
    label: str | None = None,
    max_samples: int | None = None,
    **options: Any,
) -> ECGDataset:
    """Load recordings of any supported format from files, folders and glob patterns.

    Shorter recordings and absent leads are padded with NaN, and slower ones are resampled to the
    fastest rate, with a warning. Among several files, one that cannot be read is skipped with a
    warning. A set of more than 256 MB is read from its files as it is needed.

    Args:
        paths: One or several. Folders are searched with their subfolders.
        label: What to call the set; by default the first path's name.
        max_samples: Load only the first so many recordings.
        **options: See `LoadOptions`.

    >>> folder = getfixture("tmp_path")
    >>> np.savez(folder / "a.npz", data=np.ones((2, 500)), fs=100, lead_names=["ii", "v5"])
    >>> dataset = load_ecg(folder)
    >>> dataset.file_names, dataset.lead_names
    (['a'], ['II', 'V5'])
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not given:
        raise InputError("no path was given")
    if max_samples is not None and max_samples < 1:
        raise InputError(f"max_samples (--max-samples) must be at least 1; got {max_samples}")
    files = find_recordings(given)
    alone = len(files) == 1 and not Path(given[0]).is_dir()
    dataset = join(_open_all(files, LoadOptions(**options), alone, max_samples or np.inf))
    if max_samples and max_samples < dataset.n_samples:
        dataset = dataset.take(np.arange(max_samples))
    return replace(
        dataset,
        data=dataset.data[:] if dataset.data.size <= _MOST_VALUES_IN_MEMORY else dataset.data,
        lengths=dataset.lengths.copy(),
        source_path=str(given[0]),
        label=label or Path(given[0]).resolve().stem,
    )


def load_ecg_npy(
    path: PathLike, fs: float | None = None, lead_names: Sequence[str] | None = None, **options: Any
) -> ECGDataset:
    """Load an (N, L, T), (N, T, L) or (N, T) array from NPY, NPZ, MATLAB or HDF5.

    Args:
        path: The file.
        fs: Its rate in Hz, if it states none.
        lead_names: Its leads in their stored order, if it names none.
        **options: See `load_ecg`.

    >>> path = getfixture("tmp_path") / "generated.npy"
    >>> np.save(path, np.ones((30, 1000, 2)))
    >>> load_ecg_npy(path, fs=100, lead_names=["I", "II"]).data.shape
    (30, 2, 1000)
    """
    return load_ecg(path, fs=fs, lead_names=lead_names, **options)


def load_ecg_wfdb(path: PathLike | Iterable[PathLike], **options: Any) -> ECGDataset:
    r"""Load one WFDB record, several, or those of a folder.

    Args:
        path: A record's `.hea`, `.dat` or bare name; several of those; or a folder.
        **options: See `load_ecg`.

    >>> folder = getfixture("tmp_path")
    >>> _ = (folder / "a.hea").write_text("a 1 360 2\na.dat 16 200/mV 16 0 0 0 0 MLII\n")
    >>> np.array([100, 200], "<i2").tofile(folder / "a.dat")
    >>> load_ecg_wfdb(folder / "a").data
    array([[[0.5, 1. ]]])
    """
    return load_ecg(path, **options)


def load_ecg_folder(
    path: PathLike, fs: float | None = None, lead_names: Sequence[str] | None = None, **options: Any
) -> ECGDataset:
    """Load every recording in a folder and its subfolders.

    Args:
        path: The folder.
        fs: The rate in Hz of the files that state none.
        lead_names: The leads in their stored order, for files that name none or name them wrongly.
        **options: See `load_ecg`.

    >>> folder = getfixture("tmp_path")
    >>> for name in ("a", "b"):
    ...     np.save(folder / name, np.ones((2, 1000)))
    >>> load_ecg_folder(folder, fs=100, lead_names=["I", "II"]).data.shape
    (2, 2, 1000)
    """
    return load_ecg(path, fs=fs, lead_names=lead_names, **options)


def warn(messages: Iterable[str]) -> None:
    """Issue each message as a `RecordingWarning` that points at the user's own call."""
    for message in messages:
        warnings.warn(message, RecordingWarning, skip_file_prefixes=(_OWN_FOLDER,))


def _open_all(
    paths: Sequence[str], options: LoadOptions, alone: bool, most_records: float
) -> list[ECGDataset]:
    parts = []
    errors: list[Exception] = []
    repairs = []
    n_records = 0
    for done, path in enumerate(paths):
        if n_records >= most_records:
            break
        progress.report("opening", done, len(paths))
        try:
            part, messages = open_ecg_file(path, options, alone=alone)
        except (InputError, OSError, OptionalDependencyError) as error:
            errors.append(error)
            continue
        parts.append(part)
        repairs += [f"{path}: {message}" for message in messages]
        n_records += part.n_samples
    progress.report("opening", len(paths), len(paths))
    if not parts:
        raise errors[0]
    warn([*(f"skipped {describe(error)}" for error in errors), *repairs, *rate_warnings(parts)])
    return parts
