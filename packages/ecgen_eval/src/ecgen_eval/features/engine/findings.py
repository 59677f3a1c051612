"""What is kept of each block once its samples are gone, and joining that for a long recording."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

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
    parts = [_without_margins(stitch, fs) for stitch in stitches]
    if len(parts) == 1:
        return parts[0]
    descriptors = Descriptors(
        beats=join_beats([part.descriptors.beats for part in parts]),
        per_beat=_drain([part.descriptors.per_beat for part in parts], axis=0),
        per_frame=_drain([part.descriptors.per_frame for part in parts], axis=1),
    )
    gaps = np.concatenate([spans for part in parts for spans in part.gaps])
    return Findings(
        descriptors,
        amplitudes=np.concatenate([part.amplitudes for part in parts]),
        gaps=[merge_spans(gaps)],
        silences=max(part.silences for part in parts),
    )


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
            name: track[:, frames].copy() for name, track in findings.descriptors.per_frame.items()
        },
    )
    # A gap in a margin is found twice, and merged later.
    gaps = [spans + bounds.first for spans in findings.gaps]
    return Findings(descriptors, findings.amplitudes[kept], gaps, findings.silences)


def _drain(parts: Sequence[dict[str, np.ndarray]], axis: int) -> dict[str, np.ndarray]:
    """Join the arrays of each name, letting go of the parts, so that only one is held twice."""
    return {
        name: np.concatenate([part.pop(name) for part in parts], axis=axis)
        for name in list(parts[0])
    }
