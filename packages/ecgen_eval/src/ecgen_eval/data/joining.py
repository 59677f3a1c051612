"""Several datasets as one, at the fastest of their rates and with all of their leads."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from biocore.dsp import resample
from ecgen_eval.data.dataset import ECGDataset, lead_key
from ecgen_eval.data.lazy import LazyRecords


def join(parts: Sequence[ECGDataset]) -> ECGDataset:
    """Return the recordings of all the parts, padded with NaN where shorter or short of a lead."""
    if len(parts) == 1:
        return parts[0]
    fs = max(part.fs for part in parts)
    lead_names = {lead_key(name): name for part in parts for name in part.lead_names}
    row_of_lead = {key: row for row, key in enumerate(lead_names)}
    first_records = np.cumsum([0, *(part.n_samples for part in parts)])
    widths = [math.ceil(part.n_timepoints * fs / part.fs - 1e-9) for part in parts]

    def read(records: np.ndarray, start: int, stop: int) -> np.ndarray:
        block = np.full((len(records), len(lead_names), stop - start), np.nan)
        owners = np.searchsorted(first_records, records, "right") - 1
        for owner in np.unique(owners):
            end = min(stop, widths[owner])
            if end <= start:
                continue
            positions = np.flatnonzero(owners == owner)
            rows = [row_of_lead[lead_key(name)] for name in parts[owner].lead_names]
            within_part = records[positions] - first_records[owner]
            samples = read_at_rate(parts[owner], within_part, fs, start, end)
            block[positions[:, None], rows, : end - start] = samples
        return block

    lengths = [np.ceil(part.lengths * fs / part.fs - 1e-9) for part in parts]
    return ECGDataset(
        LazyRecords((int(first_records[-1]), len(lead_names), max(widths)), read),
        list(lead_names.values()),
        fs,
        file_names=_distinct_names(parts),
        lengths=np.concatenate(lengths),
        in_mv=np.concatenate([part.in_mv for part in parts]),
        start_times=[start for part in parts for start in part.start_times],
        paths=[path for part in parts for path in part.paths],
        assumed_unit=parts[0].assumed_unit,
    )


def rate_warnings(parts: Sequence[ECGDataset]) -> list[str]:
    """Return a warning if `join` will resample some of the parts."""
    rates = {part.fs for part in parts}
    if len(rates) == 1:
        return []
    return [f"there are {len(rates)} different rates; all are resampled to {max(rates):g} Hz"]


def _distinct_names(parts: Sequence[ECGDataset]) -> list[str]:
    """A name that occurs twice gets its folder in front."""
    if not all(part.file_names for part in parts):
        return []
    counts = Counter(name for part in parts for name in part.file_names)
    return [
        name if counts[name] == 1 else str(Path(part.source_path or "").parent / name)
        for part in parts
        for name in part.file_names
    ]


def read_at_rate(
    part: ECGDataset, records: np.ndarray, fs: float, start: int, stop: int
) -> np.ndarray:
    """Like `part.read`, but resampled to `fs` Hz, at which `start` and `stop` are counted."""
    if part.fs == fs:
        return part.read(records, start, stop)
    # A second more on either side keeps the filter's edges out of the result.
    first_second = max(0, int(start / fs) - 1)
    own_stop = min(part.n_timepoints, round((stop / fs + 1) * part.fs))
    block = part.read(records, round(first_second * part.fs), own_stop)
    wanted = np.arange(start, stop) - round(first_second * fs)
    resampled = resample(block, part.fs, fs).take(wanted, axis=2, mode="clip")
    nearest = (wanted * part.fs / fs).astype(int)
    is_present = np.isfinite(block).take(nearest, axis=2, mode="clip")
    return np.where(is_present, resampled, np.nan)
