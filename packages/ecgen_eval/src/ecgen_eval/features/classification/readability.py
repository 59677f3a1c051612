"""Time without beats: where the heart paused, and where the signal cannot tell."""

import numpy as np

from biocore.intervals import Spans, lengths, make_spans, merge_spans, subtract
from ecgen_eval.features.classification.networks import Tracks
from ecgen_eval.features.classification.timeline import Timeline

PAUSE_SECONDS = 2.0
# Nobody is seen to recover from a longer one, so an electrode has come off.
_LONGEST_PAUSE_S = 180.0
_UNRELIABLE_ODDS = 0.5
_DOUBTFUL_PAUSE_ODDS = 0.3
_SHORTEST_NOISE_S = 1.0
_SHORTEST_FLAT_S = 1.0
_SHORTEST_READABLE_S = 1.5  # between two noisy stretches


def find_noise(tracks: Tracks, is_flat: np.ndarray, timeline: Timeline) -> Spans:
    """Return where beats cannot be relied on, or the recorder holds one value."""
    noisy = timeline.spans_of(tracks.unreliable > _UNRELIABLE_ODDS)
    noisy = merge_spans(noisy, _SHORTEST_READABLE_S * timeline.fs)
    noisy = noisy[lengths(noisy) >= _SHORTEST_NOISE_S * timeline.fs]
    flat = timeline.spans_of(is_flat)
    flat = flat[lengths(flat) >= _SHORTEST_FLAT_S * timeline.fs]
    return merge_spans(np.concatenate([noisy, flat]))


def find_silences(beats: np.ndarray, left_out: Spans, timeline: Timeline) -> Spans:
    """Return the spans of over `PAUSE_SECONDS` with no beat, outside those `left_out`.

    A silence runs from one beat to the next, so two of them can touch.
    """
    readable = subtract(timeline.extents, left_out) if len(left_out) else timeline.extents
    starts, stops = readable.T
    silences = make_spans(np.sort(np.append(starts, beats)), np.sort(np.append(stops, beats)))
    return silences[lengths(silences) > PAUSE_SECONDS * timeline.fs]


def is_credible_pause(
    silences: Spans, signs_of_life: np.ndarray, tracks: Tracks, timeline: Timeline
) -> np.ndarray:
    """Return which silences are quiet enough to hide no beat, and border on a sign of life."""
    doubt = np.maximum(tracks.unreliable, tracks.ventricular)
    return (
        np.isin(silences, signs_of_life).any(axis=1)
        & (timeline.mean_over(doubt, silences) < _DOUBTFUL_PAUSE_ODDS)
        & (lengths(silences) <= _LONGEST_PAUSE_S * timeline.fs)
    )
