"""What is kept of each block once its samples are gone, and joining that for a long recording."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from biocore.intervals import Spans, merge_spans
from ecgen_eval.features.blocks import Stitch, join_beats
from ecgen_eval.features.classification.labels import FRAME_SECONDS, Descriptors
from ecgen_eval.features.engine.reasons import Silence


@dataclass(frozen=True)
class Findings:
    """Of one block, or of all the blocks of a batch.

    Attributes:
        descriptors: The beats, and what classification needs.
        amplitudes: A row per beat.
        gaps: Per recording, the spans with no signal.
        silences: Per recording, what to say if it has no beats.
    """

    descriptors: Descriptors
    amplitudes: np.ndarray
    gaps: list[Spans]
    silences: list[Silence]


def join_findings(stitches: Iterable[Stitch[Findings]], fs: float) -> Findings:
    """Join the blocks of one long recording. A batch of short ones has a single block."""
    parts = (_without_margins(stitch, fs) for stitch in stitches)
    leading = list(islice(parts, 2))
    if len(leading) == 1:
        return leading[0]
    per_beat: dict[str, _GrowingRows] = defaultdict(_GrowingRows)
    per_frame: dict[str, _GrowingRows] = defaultdict(_GrowingRows)
    amplitudes = _GrowingRows()
    beats, gaps, silences = [], [], []
    for part in chain(leading, parts):
        for name, rows in part.descriptors.per_beat.items():
            per_beat[name].extend(rows)
        for name, (track,) in part.descriptors.per_frame.items():
            per_frame[name].extend(track)
        amplitudes.extend(part.amplitudes)
        beats.append(part.descriptors.beats)
        gaps.extend(part.gaps)
        silences.append(part.silences)
    descriptors = Descriptors(
        beats=join_beats(beats),
        per_beat={name: rows.array() for name, rows in per_beat.items()},
        per_frame={name: track.array()[None] for name, track in per_frame.items()},
    )
    merged_gaps = merge_spans(np.concatenate(gaps))
    return Findings(descriptors, amplitudes.array(), [merged_gaps], max(silences))


def _without_margins(stitch: Stitch[Findings], fs: float) -> Findings:
    bounds, beats, kept, findings = stitch
    if (bounds.first, bounds.last) == (bounds.start, bounds.stop):
        return findings
    first_frame = round((bounds.start - bounds.first) / fs / FRAME_SECONDS)
    n_frames = round((bounds.stop - bounds.start) / fs / FRAME_SECONDS)
    frames = slice(first_frame, first_frame + n_frames if bounds.stop < bounds.last else None)
    descriptors = Descriptors(
        beats,
        per_beat={name: rows[kept] for name, rows in findings.descriptors.per_beat.items()},
        per_frame={
            name: track[:, frames] for name, track in findings.descriptors.per_frame.items()
        },
    )
    # A gap in a margin is found twice, and merged later.
    gaps = [spans + bounds.first for spans in findings.gaps]
    return Findings(descriptors, findings.amplitudes[kept], gaps, findings.silences)


class _GrowingRows:
    """Rows joined as they come: concatenating at the end would hold ten days of them twice."""

    def __init__(self) -> None:
        self._bytes = bytearray()
        self._no_rows: np.ndarray = np.empty(0)

    def extend(self, rows: np.ndarray) -> None:
        if not self._bytes:
            self._no_rows = np.empty_like(rows[:0])
        self._bytes += rows.astype(self._no_rows.dtype, copy=False).tobytes()

    def array(self) -> np.ndarray:
        flat = np.frombuffer(self._bytes, self._no_rows.dtype)
        return flat.reshape(-1, *self._no_rows.shape[1:])
