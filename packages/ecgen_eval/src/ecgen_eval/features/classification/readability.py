"""Time without beats: where the heart paused or fibrillated, and where the signal cannot tell."""

from typing import NamedTuple

import numpy as np

from biocore.intervals import Spans, covered, lengths, make_spans, overlap, subtract
from ecgen_eval.features.classification.networks import Tracks
from ecgen_eval.features.classification.timeline import SPACING, Timeline, lasting, union
from ecgen_eval.features.classification.ventricular import VentricularSpells

PAUSE_SECONDS = 2.0
_LONGEST_PAUSE_S = 180.0  # after that, an electrode that has come off is far likelier
_UNRELIABLE_ODDS = 0.4
_DOUBTFUL_PAUSE_ODDS = 0.4
_BEAT_REACH_S = (0.7, -0.4)  # into a silence, from the beats at its start and its stop
_SWING_OF_A_BEAT = 0.5
_MOST_RESTLESS_SHARE = 0.1  # of a pause's frames
_SHOCK_S = 8.0  # how long the line is unreadable once a defibrillator has ended fibrillation
_SHORTEST_NOISE_S = 1.0
_SHORTEST_FLAT_S = 1.0
_SHORTEST_READABLE_S = 1.5  # between two noisy stretches


class Beatless(NamedTuple):
    """Spans on a `Timeline`, which do not overlap.

    A pause runs from one beat to the next, so two of them can touch.
    """

    unreadable: Spans
    fibrillation: Spans
    pauses: Spans


def find_noise(
    tracks: Tracks, is_flat: np.ndarray, spells: VentricularSpells, timeline: Timeline
) -> Spans:
    """Return where beats cannot be relied on, or the recorder holds one value."""
    fs = timeline.fs
    noisy = timeline.spans_of(tracks.unreliable > _UNRELIABLE_ODDS)
    noise = union(
        lasting(noisy, _SHORTEST_NOISE_S * fs, _SHORTEST_READABLE_S * fs),
        lasting(timeline.spans_of(is_flat), _SHORTEST_FLAT_S * fs),
    )
    return subtract(noise, union(*spells)) if len(noise) else noise


def explain_silences(
    beats: np.ndarray,
    unreadable: Spans,
    fibrillation: Spans,
    tracks: Tracks,
    swing: np.ndarray,
    timeline: Timeline,
) -> Beatless:
    """Make each long stretch without `beats` a pause if it can hide none, and else unreadable."""
    signs_of_life = np.append(beats, fibrillation)
    is_lifeless = np.bincount(signs_of_life // SPACING, minlength=timeline.n_records) == 0
    if is_lifeless.any():
        unreadable = union(unreadable, timeline.extents[is_lifeless])
    silences = _silences(beats, union(unreadable, fibrillation), timeline)
    if not len(silences):
        return Beatless(unreadable, fibrillation, silences)

    doubt = np.maximum(tracks.unreliable, tracks.ventricular)
    middles = silences + np.rint(np.multiply(_BEAT_REACH_S, timeline.fs)).astype(int)
    could_hide_beat = timeline.mean_over(swing > _SWING_OF_A_BEAT, middles) > _MOST_RESTLESS_SHARE
    starts, _ = silences.T
    follows_shock = overlap(make_spans(starts - _SHOCK_S * timeline.fs, starts), fibrillation) > 0
    is_pause = (
        (np.isin(silences, signs_of_life).any(axis=1) | follows_shock)
        & ~could_hide_beat
        & (timeline.mean_over(doubt, silences) < _DOUBTFUL_PAUSE_ODDS)
        & (_lifeless_lengths(silences, signs_of_life, timeline) <= _LONGEST_PAUSE_S * timeline.fs)
    )
    unexplained = silences[~is_pause]
    unexplained[:, 0] += np.isin(unexplained[:, 0], beats)  # the beat before it stands
    return Beatless(union(unreadable, unexplained), fibrillation, silences[is_pause])


def _lifeless_lengths(silences: Spans, signs_of_life: np.ndarray, timeline: Timeline) -> np.ndarray:
    """The samples between the signs of life, or the recording's ends, around each silence."""
    marks = np.sort(np.append(signs_of_life, timeline.extents))
    following = np.searchsorted(marks, silences.sum(axis=1) // 2)
    return marks[following] - marks[following - 1]


def _silences(beats: np.ndarray, left_out: Spans, timeline: Timeline) -> Spans:
    """The spans of over `PAUSE_SECONDS` with no beat, outside those `left_out`."""
    readable = timeline.extents
    if len(left_out):
        readable = subtract(readable, left_out)
        beats = beats[~covered(beats, left_out)]
    starts, stops = readable.T
    between = make_spans(np.sort(np.append(starts, beats)), np.sort(np.append(stops, beats)))
    return between[lengths(between) > PAUSE_SECONDS * timeline.fs]
