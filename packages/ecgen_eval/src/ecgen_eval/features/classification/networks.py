"""Running the two rhythm networks. packages/ecgen_eval/training/rhythm builds them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from biocore.intervals import lengths, make_spans, merge_spans, runs, to_mask
from ecgen_eval.features.beats import Beats
from ecgen_eval.features.classification import beat_inputs
from ecgen_eval.features.classification.labels import BeatClass
from ecgen_eval.features.classification.lead_pair import LeadPair, beat_marks
from ecgen_eval.features.runtime import shipped_network

_N_OUTCOMES = len(BeatClass) + 1  # the last is "no beat"
# The beat network compares every beat with every other, so it takes a few minutes at a time.
_MOST_BEATS_AT_ONCE = 256
_CONTEXT_BEATS = 32
_MOST_PAIRS_PER_RUN = 1 << 19
_QUIET_SWING = 0.2
_ARTIFACT_SWING = 3.0
_QUIET_FRAMES = 6  # in a row
_LEAD_IN = 4  # frames


class Tracks(NamedTuple):
    """Probabilities per frame, each (N, frames).

    Attributes:
        ventricular: That the rhythm is ventricular tachycardia, flutter or fibrillation.
        fibrillating: That it is flutter or fibrillation, if it is one of those three.
        unreliable: That beats are missed or invented here.
    """

    ventricular: np.ndarray
    fibrillating: np.ndarray
    unreliable: np.ndarray


class BeatOdds(NamedTuple):
    """Probabilities per beat.

    Attributes:
        classes: (beats, 5). Of each `BeatClass`, if this is a beat.
        false: (beats,). That it is no beat.
        atrial_fibrillation: (beats,). That the atria fibrillate here.
        atrial_flutter: (beats,). That they flutter.
    """

    classes: np.ndarray
    false: np.ndarray
    atrial_fibrillation: np.ndarray
    atrial_flutter: np.ndarray


def read_tracks(pair: LeadPair, beats: Beats, fs: float) -> Tracks:
    """Run the track network on a block."""
    inputs = {"leads": pair.signal, "marks": beat_marks(pair, beats, fs)}
    (probabilities,) = shipped_network("rhythm_tracks").run(None, inputs)
    tracks = Tracks(*probabilities.swapaxes(0, 1).astype(np.float16))
    # A flat line hides no beats from one who marked them; `find_noise` deals with it otherwise.
    tracks.ventricular[pair.is_flat] = 0
    tracks.unreliable[pair.is_flat | _falls_quiet(pair.swing)] = 0
    return tracks


def _falls_quiet(swing: np.ndarray) -> np.ndarray:
    """The frames of a quiet line, which can hide no beat, and the last ones before it.

    After unusual beats the network takes their end for a lost electrode, even with no artifact.
    """
    n_records, n_frames = swing.shape
    is_quiet = np.zeros((n_records, _LEAD_IN + n_frames), bool)  # the lead-in parts recordings
    is_quiet[:, _LEAD_IN:] = swing < _QUIET_SWING
    quiet = runs(is_quiet.ravel())
    starts, stops = quiet[lengths(quiet) >= _QUIET_FRAMES].T
    near = merge_spans(make_spans(starts - _LEAD_IN, stops))
    is_near = to_mask(near, 0, is_quiet.size).reshape(is_quiet.shape)[:, _LEAD_IN:]
    return is_near & (swing < _ARTIFACT_SWING)


def read_beats(
    signal: np.ndarray, pair: LeadPair, waveforms: np.ndarray, beats: Beats, fs: float
) -> BeatOdds:
    """Run the beat network on a block's beats and their `waveforms`."""
    inputs = {
        "waveforms": waveforms,
        "usable": pair.usable_at(beats).astype(np.float32),
        "timing": beat_inputs.timing(beats, fs),
        "waves": beat_inputs.wave_inputs(signal, beats, fs),
    }
    classes = np.empty((len(waveforms), _N_OUTCOMES), np.float32)
    rhythms = np.empty((len(waveforms), 3), np.float32)
    for rows, is_present, is_answered in _sequences(beats):
        padded = {name: values[rows] for name, values in inputs.items()}
        for values in padded.values():
            values[~is_present] = 0
        outputs = shipped_network("rhythm_beats").run(None, padded)
        for results, output in zip((classes, rhythms), outputs, strict=True):
            results[rows[is_answered]] = output[is_answered]
    is_blank = ~waveforms.any(axis=(1, 2))
    if is_blank.any():
        classes[is_blank] = _classes_by_timing(beats)[is_blank]
        rhythms[is_blank] = 0
    if_beat, false = np.split(classes, [-1], axis=1)
    _, fibrillation, flutter = rhythms.T
    if_beat /= np.maximum(if_beat.sum(axis=1, keepdims=True), np.finfo(np.float32).tiny)
    return BeatOdds(*(p.astype(np.float16) for p in (if_beat, false[:, 0], fibrillation, flutter)))


def _classes_by_timing(beats: Beats) -> np.ndarray:
    """For given beats with no signal under them: S if plainly early, else N."""
    after = np.where(beats.unbroken, np.diff(beats.rpeaks, append=0), np.nan)
    before = np.roll(after, 1)
    is_early = (before < 0.8 * np.roll(after, 2)) & (before < 0.9 * after)
    return np.eye(_N_OUTCOMES)[np.where(is_early, BeatClass.S, BeatClass.N)]


def _sequences(beats: Beats) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Lay the recordings' beats side by side, cutting up long ones with some context to spare.

    Yields:
        Arrays of (sequences, places): each place's beat, whether it is more than padding, and
        whether this sequence answers for it.
    """
    n_parts = -(-beats.counts // _MOST_BEATS_AT_ONCE)
    record = np.arange(len(n_parts)).repeat(n_parts)
    if not len(record):
        return
    part = np.arange(len(record)) - (n_parts.cumsum() - n_parts)[record]
    share = (beats.counts[record] / n_parts[record])[:, None]
    first = beats.offsets[record, None]
    own_start = first + np.rint(part[:, None] * share).astype(int)
    own_stop = first + np.rint((part[:, None] + 1) * share).astype(int)
    start = np.maximum(own_start - _CONTEXT_BEATS, first)
    stop = np.minimum(own_stop + _CONTEXT_BEATS, beats.offsets[record + 1, None])

    width = (stop - start).max()
    rows = start + np.arange(width)
    is_present = rows < stop
    is_answered = (rows >= own_start) & (rows < own_stop)
    rows = np.minimum(rows, stop - 1)
    per_run = max(1, _MOST_PAIRS_PER_RUN // width**2)
    for begin in range(0, len(rows), per_run):
        some = slice(begin, begin + per_run)
        yield rows[some], is_present[some], is_answered[some]
