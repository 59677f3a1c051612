"""Whatever holds ECGs, as a dataset: the one entrance of every public function."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from biocore import LazyRecording, Recording, as_recordings
from biocore.io.array_files import StoredArray
from biocore.io.arrays import SignalArray
from biocore.types.recording import as_samples
from ecgen_eval.data.dataset import ECGDataset
from ecgen_eval.data.files import FILL_ONLY, MOST_LEADS, LoadOptions
from ecgen_eval.data.joining import join, rate_warnings
from ecgen_eval.data.lazy import LazyRecords
from ecgen_eval.data.leads import gains_to_mv
from ecgen_eval.data.loaders import load_ecg, warn

# See `as_dataset`. Naming all those types would import their libraries.
type ECGSource = Any


def as_dataset(
    source: ECGSource,
    *,
    fs: float | None = None,
    lead_names: Sequence[str] | None = None,
    unit: str | None = None,
    **options: Any,
) -> ECGDataset:
    """Return the ECG leads of `source` in mV, as a file of the same samples would give them.

    Args:
        source: An `ECGDataset`; a file, folder or glob pattern; an array or tensor that is (T,),
            (L, T), (T, L), (N, L, T), (N, T, L) or, with over 16 rows or one lead name, (N, T);
            a `Recording`, Series, DataFrame, `wfdb.Record` or MNE `Raw`; or a list of these.
        fs: The sample rate in Hz, where the source states none.
        lead_names: The leads in their stored order, in place of the source's own names.
        unit: `mV`, `uV` or `V`, where the source states none.
        **options: See `LoadOptions`.

    >>> dataset = as_dataset(np.ones((2, 3600)), fs=360, lead_names=["MLII", "PLETH"], unit="uV")
    >>> dataset.lead_names, dataset.data.shape, float(dataset.data[0, 0, 0])
    (['MLII'], (1, 1, 3600), 0.001)
    """
    loading = LoadOptions(fs, lead_names, unit, **options)
    if isinstance(source, ECGDataset):
        return _relabelled(source, loading)
    if _is_path(source) or _is_list_of(source, _is_path):
        return load_ecg(source, **vars(loading))
    if _holds_several_sources(source):
        parts = [_from_memory(one, loading, alone=False) for one in source]
        warn(rate_warnings(parts))
        return join(parts)
    return _from_memory(source, loading, alone=True)


def as_datasets(sources: Sequence[ECGSource], **options: Any) -> list[ECGDataset]:
    """Like `as_dataset` for each side of a comparison; the options only fill in what one lacks.

    >>> real = ECGDataset(np.ones((3, 1, 500)), ["II"], fs=500)
    >>> [dataset.fs for dataset in as_datasets([real, np.ones((3, 1, 100))], fs=100)]
    [500, 100]
    """
    if all(isinstance(source, ECGDataset) for source in sources):
        return [as_dataset(source, **options, **FILL_ONLY) for source in sources]
    return [
        source if isinstance(source, ECGDataset) else as_dataset(source, **options, **FILL_ONLY)
        for source in sources
    ]


def _is_path(source: ECGSource) -> bool:
    return isinstance(source, str | os.PathLike)


def _is_recording(source: ECGSource) -> bool:
    return isinstance(source, Recording | LazyRecording)


def _is_list_of(source: ECGSource, is_member: Any) -> bool:
    return isinstance(source, list | tuple) and len(source) > 0 and all(map(is_member, source))


def _is_plain_array(source: ECGSource) -> bool:
    """Numbers that say nothing of themselves, unlike a DataFrame or a recording."""
    is_array = isinstance(source, list | tuple) or hasattr(source, "__array__")
    return is_array and not hasattr(source, "iloc")


def _holds_several_sources(source: ECGSource) -> bool:
    """Whether it is a list of recordings, as opposed to one array or the parts of one recording."""
    if not isinstance(source, list | tuple) or not source or np.isscalar(source[0]):
        return False
    if _is_list_of(source, _is_plain_array):
        return len({np.shape(one) for one in source}) > 1
    return not _are_parts_of_one(source)


def _are_parts_of_one(source: ECGSource) -> bool:
    """`read_recordings` gives parts that share a source, but no channel."""
    if not _is_list_of(source, _is_recording) or len({part.source for part in source}) > 1:
        return False
    numbers = [number for part in source for number in part.metadata.get("channel_numbers", ())]
    return len(set(numbers)) == sum(part.n_channels for part in source)


def _from_memory(source: ECGSource, options: LoadOptions, *, alone: bool) -> ECGDataset:
    if isinstance(source, ECGDataset) or _is_path(source):
        return as_dataset(source, **vars(replace(options, **FILL_ONLY)))
    if _are_parts_of_one(source):
        parts = source
    else:
        if _is_plain_array(source):
            source = _as_array(source)
            if _is_batch(source, options):
                stored = StoredArray(source.shape, source.dtype.kind, source.__getitem__)
                return options.dataset(options.leads_of_batch(SignalArray(stored)))
        parts = as_recordings(source, **vars(options.reading(alone=alone)))
    leads = options.leads_of_parts(parts)
    warn(message for message in leads.warnings if message not in parts[0].warnings)
    if not parts[0].source:
        return options.dataset(leads)
    name = Path(parts[0].source).stem
    return options.dataset(leads, source_path=parts[0].source, label=name, file_names=[name])


def _as_array(source: ECGSource) -> np.ndarray | LazyRecords:
    """An array of real numbers is left as it is, so that a memory-mapped one stays on disk."""
    is_usable = isinstance(source, np.ndarray | LazyRecords) and source.dtype.kind in "fiu"
    return source if is_usable and not np.ma.isMaskedArray(source) else as_samples(source)


def _is_batch(array: np.ndarray | LazyRecords, options: LoadOptions) -> bool:
    if array.ndim != 2 or options.channel_axis is not None:
        return array.ndim > 2
    if options.lead_names:
        return len(options.lead_names) == 1 and min(array.shape) > 1
    return min(array.shape) > MOST_LEADS


def _relabelled(dataset: ECGDataset, options: LoadOptions) -> ECGDataset:
    """A dataset already has its rate, names and unit, so only what the caller gives changes."""
    changes: dict[str, Any] = {}
    if options.fs and not options.fill_fs_only:
        changes["fs"] = options.fs
    if options.lead_names and not options.fill_names_only:
        changes["lead_names"] = options.lead_names
    gain, _ = gains_to_mv((None,), options.unit)
    if gain is not None:
        changes["data"] = LazyRecords(dataset.data.shape, lambda *at: gain * dataset.read(*at))
        changes["lengths"] = dataset.lengths.copy()
        changes["in_mv"] = True
        changes["assumed_unit"] = options.unit
    relabelled = replace(dataset, **changes) if changes else dataset
    return relabelled.select_leads(options.channels) if options.channels else relabelled
