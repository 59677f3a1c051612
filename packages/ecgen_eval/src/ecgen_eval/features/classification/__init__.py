"""Beat classes and episodes: `describe` reads each block, and `classify` whole recordings."""

import numpy as np

from biocore.intervals import Spans, make_spans, merge_spans
from ecgen_eval.features.beats import QRS_OFF, QRS_ON, Beats
from ecgen_eval.features.blocks import Block
from ecgen_eval.features.classification.labels import (
    SHAPE_SIZE,
    UNKNOWN_CLASS,
    BeatClass,
    Classification,
    Descriptors,
    EpisodeKind,
    Episodes,
)
from ecgen_eval.features.per_recording import medians

_WIDER_QRS_SECONDS = 0.035


def describe(block: Block, beats: Beats, trust_beats: bool) -> Descriptors:
    """Keep what `classify` needs of a block. With `trust_beats`, no beat is added."""
    widths = (beats.points[QRS_OFF] - beats.points[QRS_ON]) / block.fs
    return Descriptors(beats, {"qrs_seconds": widths}, {})


def classify(
    descriptors: Descriptors,
    fs: float,
    n_samples: int,
    missing: list[Spans],
    trust_beats: bool,
    known_classes: np.ndarray,
) -> Classification:
    """Classify the beats of whole recordings of `n_samples` each, and find their episodes.

    Args:
        descriptors: Those of all blocks, joined.
        fs: Hz, in human time.
        n_samples: The recordings' length.
        missing: Per recording, the spans with no signal, which are unreadable.
        trust_beats: Whether every beat stands, so that only `missing` is unreadable.
        known_classes: uint8 per beat: the user's class, or `UNKNOWN_CLASS`.
    """
    beats = descriptors.beats
    rr = np.where(beats.unbroken, np.diff(beats.rpeaks, append=0), np.nan)
    before = np.roll(rr, 1)
    is_early = (before < 0.8 * np.roll(rr, 2)) & (before < 0.9 * rr)
    widths = descriptors.per_beat["qrs_seconds"]
    is_wide = widths > medians(widths, beats.offsets)[beats.record] + _WIDER_QRS_SECONDS
    classes = np.select(
        [known_classes != UNKNOWN_CLASS, beats.paced, is_wide, is_early],
        [known_classes, BeatClass.Q, BeatClass.V, BeatClass.S],
        BeatClass.N,
    )
    episodes = [_unreadable(beats, k, spans, trust_beats) for k, spans in enumerate(missing)]
    return Classification(
        kept=np.ones(len(rr), bool),
        beat_class=classes.astype(np.uint8),
        confidence=np.full(len(rr), np.nan, np.float32),
        shapes=np.full((len(rr), SHAPE_SIZE), np.nan, np.float16),
        episodes=Episodes.concatenate(episodes),
    )


def _unreadable(beats: Beats, record: int, spans: Spans, trust_beats: bool) -> Episodes:
    if not trust_beats:
        peaks = beats.rpeaks[beats.rows(record)]
        is_broken = ~beats.unbroken[beats.rows(record)][:-1]
        between = make_spans(peaks[:-1] + 1, peaks[1:])[is_broken]
        spans = merge_spans(np.concatenate([spans, between]))
    kind = np.full(len(spans), EpisodeKind.UNREADABLE, np.uint8)
    return Episodes(np.full(len(spans), record), kind, spans, np.ones(len(spans), np.float32))
