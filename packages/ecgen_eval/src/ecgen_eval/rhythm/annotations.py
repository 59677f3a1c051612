"""Beats and episodes as WFDB annotations, in the conventions of the MIT-BIH databases."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from biocore.intervals import Spans, covered, make_spans, merge_spans
from biocore.io.annotations import write_wfdb_annotations

if TYPE_CHECKING:
    import wfdb

SIGNATURE = "ecgen-eval rhythm"  # the first mark's note, which tells our files from a user's
# A file has one rhythm at a time, so where episodes overlap the later one here is written.
_NOTES = {
    "paced": "(P",
    "atrial_fibrillation": "(AFIB",
    "atrial_flutter": "(AFL",
    "supraventricular_tachycardia": "(SVTA",
    "ventricular_tachycardia": "(VT",
    "ventricular_fibrillation": "(VF",
}
_KIND_OF_NOTE = {note: kind for kind, note in _NOTES.items()} | {
    "(AF": "atrial_fibrillation",
    "(VFIB": "ventricular_fibrillation",
    "(VFL": "ventricular_fibrillation",
    "(ASYS": "pause",
    "(NOISE": "unreadable",
}
_COMMENT = '"'
_RHYTHM_CHANGE = "+"
_QUALITY_CHANGE = "~"
_UNREADABLE_BITS = 0x30  # of a quality mark's subtype: both signals


class _Mark(NamedTuple):
    sample: int
    symbol: str
    note: str = ""
    subtype: int = 0


def write_rhythm_annotations(
    path: Path, beats: pd.DataFrame, episodes: pd.DataFrame, fs: float
) -> None:
    """Write one recording's rows of `Rhythm.beats` and `Rhythm.episodes`, sampled at `fs` Hz.

    A beat's symbol is its class. Rhythms are `+` marks, ventricular fibrillation also lies between
    `[` and `]`, unreadable time between `~` marks, and a pause starts at a comment `PSE`.
    """
    spans: defaultdict[str, np.ndarray] = defaultdict(lambda: np.empty((0, 2), int))
    for kind, rows in episodes.groupby("kind", observed=True):
        spans[kind] = np.rint(fs * make_spans(rows.start_s, rows.stop_s)).astype(int)
    marks = [_Mark(0, _COMMENT, SIGNATURE), *_rhythm_changes(spans)]
    for start, stop in spans["ventricular_fibrillation"]:
        marks += [_Mark(start, "["), _Mark(stop, "]")]
    for start, stop in spans["unreadable"]:
        marks += [_Mark(start, _QUALITY_CHANGE, subtype=-1), _Mark(stop, _QUALITY_CHANGE)]
    marks += [_Mark(start, _COMMENT, "PSE") for start, _ in spans["pause"]]
    marks += map(_Mark, beats.r_sample, beats.beat_class, strict=True)
    table = pd.DataFrame(marks).sort_values("sample", kind="stable")
    write_wfdb_annotations(
        path,
        table["sample"].to_numpy(),
        table.symbol,
        fs,
        notes=table.note.tolist(),
        subtype=table.subtype.to_numpy(),
    )


def marked_episodes(annotation: wfdb.Annotation, n_samples: int) -> dict[str, Spans]:
    """Return the merged spans, in samples, of each kind of episode that an annotation marks."""
    symbols = np.array(annotation.symbol)
    samples = np.minimum(annotation.sample, n_samples)
    notes = np.array([_KIND_OF_NOTE.get(note.strip("\0 "), "") for note in annotation.aux_note])
    is_unreadable = annotation.subtype & _UNREADABLE_BITS == _UNREADABLE_BITS
    # Each of these three lasts until the next mark of its own sort.
    sorts = [
        (symbols == _RHYTHM_CHANGE, notes),
        (np.isin(symbols, ["[", "]"]), np.where(symbols == "[", "ventricular_fibrillation", "")),
        (symbols == _QUALITY_CHANGE, np.where(is_unreadable, "unreadable", "")),
    ]
    found = defaultdict(list)
    for is_of_sort, kinds in sorts:
        starts = samples[is_of_sort]
        stops = np.append(starts, n_samples)[1:]
        for kind, start, stop in zip(kinds[is_of_sort], starts, stops, strict=True):
            if kind and stop > start:
                found[str(kind)].append((start, stop))
    return {kind: merge_spans(np.array(spans)) for kind, spans in found.items()}


def _rhythm_changes(spans: dict[str, Spans]) -> list[_Mark]:
    edges = np.unique(np.concatenate([[0], *(spans[kind].ravel() for kind in _NOTES)]))
    notes = np.full(len(edges), "(N", object)
    for kind, note in _NOTES.items():
        notes[covered(edges, merge_spans(spans[kind]))] = note
    is_change = np.append(True, notes[1:] != notes[:-1])
    changes = zip(edges[is_change], notes[is_change], strict=True)
    return [_Mark(sample, _RHYTHM_CHANGE, note) for sample, note in changes]
