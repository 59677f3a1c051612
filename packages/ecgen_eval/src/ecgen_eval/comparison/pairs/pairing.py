"""Two sets as one list of pairs, with the same leads, rate and lengths."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from biocore.errors import InputError
from ecgen_eval.comparison.sets.common_format import common_leads, lead_rows
from ecgen_eval.data.dataset import ECGDataset
from ecgen_eval.data.joining import read_at_rate
from ecgen_eval.data.lazy import LazyRecords

_LARGEST_VALUE = 1e100  # the square of a diverged model's numbers must not overflow


class Pairs(NamedTuple):
    """Two datasets of one shape, where each pair is in the reference as given, and notes."""

    reference: ECGDataset
    candidate: ECGDataset
    positions: np.ndarray
    notes: list[str]


def pair_up(reference: ECGDataset, candidate: ECGDataset) -> Pairs:
    """Pair the recordings by name, or else by position, at the reference's rate."""
    leads, notes = common_leads([reference, candidate])
    positions, partners, how = _partners(reference, candidate)
    notes = [f"Compared on {', '.join(leads)} at {reference.fs:g} Hz. {how}", *notes]
    if candidate.fs != reference.fs:
        notes.append(f"The candidate was resampled from {candidate.fs:g} Hz.")
    own_lengths = reference.lengths[positions]
    partner_lengths = np.ceil(candidate.lengths[partners] * reference.fs / candidate.fs - 1e-9)
    lengths = np.minimum(own_lengths, partner_lengths).astype(int)
    if not lengths.all():
        name = reference.record_name(positions[lengths.argmin()])
        raise InputError(f"recording {name} or its partner has no samples")
    n_uneven = np.count_nonzero(np.abs(own_lengths - partner_lengths) > 0.01 * reference.fs)
    if n_uneven:
        notes.append(f"{n_uneven} pairs differ in length; what both have from the start was used.")

    def aligned(dataset: ECGDataset, records: np.ndarray) -> ECGDataset:
        rows = lead_rows(dataset, leads)

        def read(some: np.ndarray, start: int, stop: int) -> np.ndarray:
            block = read_at_rate(dataset, records[some], reference.fs, start, stop)[:, rows]
            is_inside = np.arange(start, stop) < lengths[some, None, None]
            return np.where(is_inside & (np.abs(block) < _LARGEST_VALUE), block, np.nan)

        data = LazyRecords((len(records), len(leads), int(lengths.max())), read)
        names = [dataset.record_name(record) for record in records]
        described = ECGDataset(data, leads, reference.fs, label=dataset.label, file_names=names)
        return replace(described, lengths=lengths, in_mv=dataset.in_mv[records])

    return Pairs(aligned(reference, positions), aligned(candidate, partners), positions, notes)


def _partners(reference: ECGDataset, candidate: ECGDataset) -> tuple[np.ndarray, np.ndarray, str]:
    position_of = {name: k for k, name in enumerate(candidate.file_names)}
    positions = [k for k, name in enumerate(reference.file_names) if name in position_of]
    if positions and reference.file_names != candidate.file_names:
        if len(position_of) < candidate.n_samples:
            raise InputError(f"{candidate.label} has two recordings of the same name")
        partners = [position_of[reference.file_names[k]] for k in positions]
        how = (
            f"{len(positions)} recordings were paired by name, of {reference.n_samples} in the "
            f"reference and {candidate.n_samples} in the candidate."
        )
        return np.array(positions), np.array(partners), how
    if reference.n_samples != candidate.n_samples:
        raise InputError(
            f"the recordings cannot be paired: they share no names, and {reference.label} has "
            f"{reference.n_samples} where {candidate.label} has {candidate.n_samples}"
        )
    everyone = np.arange(reference.n_samples)
    way = "name" if positions else "position"
    return everyone, everyone, f"{len(everyone)} recordings were paired by {way}."
