"""A source for each recording. Its first part is the ECG, just as it is measured."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from biocore import LazyRecording, SignalType, open_recordings
from biocore.errors import InputError
from biocore.io.formats import format_of
from biocore.jobs.tasks import File, is_alone
from biocore.viewer.catalogue import BAD_INPUT
from biocore.viewer.sources import Part, Source, name_in_memory
from ecgen_eval.data.dataset import ECGDataset
from ecgen_eval.data.files import LoadOptions, open_ecg_file

_MOST_FILES_OPENED_AT_ONCE = 100  # to see whether they hold several recordings each


def file_sources(files: Sequence[File], options: LoadOptions) -> list[Source]:
    """Return a source for each of `files`, or for each recording in a file that holds a set.

    >>> np.save("set.npy", np.ones((2, 12, 500)))
    >>> [one.name for one in file_sources([File("set.npy", "set.npy")], LoadOptions(fs=100))]
    ['set.npy[0]', 'set.npy[1]']
    """
    alone = is_alone(files)
    sources = []
    for file in files:
        path = Path(file.path)
        dataset = (
            _open_set(path, options, alone) if len(files) <= _MOST_FILES_OPENED_AT_ONCE else None
        )
        if dataset is None:
            sources.append(Source(file.name, path, partial(_open_file, path, options, alone)))
            continue
        for record, name in enumerate(dataset.file_names):
            opener = partial(_open_record, dataset, record, name)
            sources.append(Source(f"{file.name}[{record}]", path, opener))
    return sources


def dataset_sources(dataset: ECGDataset) -> list[Source]:
    """Return a source for each recording of a `dataset` in memory.

    >>> len(dataset_sources(ECGDataset(np.ones((3, 1, 500)), ["II"], fs=100)))
    3
    """
    if not dataset.n_samples:
        raise InputError("the dataset has no recordings")
    ends = [_leads(dataset, record, "") for record in (0, dataset.n_samples - 1)]
    set_name = name_in_memory(ends)
    sources = []
    for record in range(dataset.n_samples):
        name = set_name if dataset.n_samples == 1 else f"{set_name}[{record}]"
        shown = f"{dataset.file_names[record]} ({name})" if dataset.file_names else name
        sources.append(Source(shown, None, partial(_open_record, dataset, record, name)))
    return sources


def _open_set(path: Path, options: LoadOptions, alone: bool) -> ECGDataset | None:
    try:
        if format_of(path) != "arrays":
            return None
        dataset, _ = open_ecg_file(path, options, alone=alone)
    except BAD_INPUT:
        return None  # the table will give the reason
    return dataset if dataset.n_samples > 1 else None


def _open_file(path: Path, options: LoadOptions, alone: bool) -> list[Part]:
    dataset, warnings = open_ecg_file(path, options, alone=alone)
    if dataset.n_samples > 1:
        raise InputError(f"it holds {dataset.n_samples} recordings; view it on its own")
    leads = _leads(dataset, 0, dataset.file_names[0], warnings)
    return [leads, *_other_signals(path, options, alone)]


def _open_record(dataset: ECGDataset, record: int, name: str) -> list[Part]:
    return [_leads(dataset, record, name)]


def _other_signals(path: Path, options: LoadOptions, alone: bool) -> list[LazyRecording]:
    """A pulse or a pressure beside the ECG tells a beat from an artifact.

    Only these formats open at no cost; any other would be parsed a second time.
    """
    if options.channels or options.lead_names or format_of(path) not in ("wfdb", "edf"):
        return []
    parts = open_recordings(path, **vars(options.reading(alone=alone)))
    return [part for part in parts if part.signal_type not in (SignalType.ECG, SignalType.GENERIC)]


def _leads(
    dataset: ECGDataset, record: int, name: str, warnings: Sequence[str] = ()
) -> LazyRecording:
    """`metadata["record"]` is the `name` under which its corrected beats are kept."""
    return LazyRecording(
        read=lambda start, stop: dataset.read(np.array([record]), start, stop)[0],
        n_samples=int(dataset.lengths[record]),
        sample_rate=dataset.fs,
        channel_names=tuple(dataset.lead_names),
        signal_type=SignalType.ECG,
        source=None,
        metadata={"record": name, "start_time": dataset.start_times[record], "warnings": warnings},
        units=("mV" if dataset.in_mv[record] else "units",) * dataset.n_leads,
    )
