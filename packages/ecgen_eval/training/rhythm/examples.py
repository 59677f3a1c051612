"""From a recording and its labels to the networks' inputs and targets."""

from dataclasses import dataclass

import numpy as np
from sources import ANY_CLASS, FIBRILLATION, FLUTTER, SINUS, Source

from biocore.intervals import Spans, covered, lengths, make_spans, merge_spans, overlap, runs
from ecgen_eval.features.backends import NativeBackend
from ecgen_eval.features.beats import Beats
from ecgen_eval.features.blocks import Block
from ecgen_eval.features.classification import beat_inputs
from ecgen_eval.features.classification.labels import FRAME_SECONDS
from ecgen_eval.features.classification.lead_pair import beat_marks, pair_leads
from ecgen_eval.features.supplied.marks import match

_SAME_BEAT_S = 0.15
_EDGE_S = 0.3  # a beat this near an end may be cut, so neither finding nor missing it is wrong
_FAST_RR_S = 0.6
_ERROR_REACH_S = 0.8
_MISSED_COST = 0.7
_EXTRA_COST = 0.4  # the beat network can still take a false beat back
_VT_LIKE_VF = 0.15  # the labellers part VT from flutter as they please


@dataclass(frozen=True)
class Example:
    """One stretch. Targets of frames are NaN where unknown; those of beats are allowed sets."""

    dataset: str
    subject: str
    fold: int
    leads: np.ndarray  # (2, samples)
    marks: np.ndarray  # (steps,)
    tracks: np.ndarray  # (3, frames): ventricular, fibrillating if so, unreliable
    waveforms: np.ndarray  # (beats, 2, 64)
    usable: np.ndarray  # (beats, 2)
    timing: np.ndarray  # (beats, inputs)
    waves: np.ndarray  # (beats, inputs)
    classes: np.ndarray  # (beats, 6): N, S, V, F, Q, no beat
    rhythms: np.ndarray  # (beats, 3): neither, fibrillation, flutter


def delineate(signal: np.ndarray, fs: float) -> Beats:
    """Return the delineator's beats of (leads, samples)."""
    return NativeBackend().delineate_block(Block(signal[None].astype(np.float64), fs))


def make_example(source: Source) -> Example:
    """Delineate one or two leads as the product does, and compare the beats with the labels."""
    fs = source.fs
    block = Block(source.signal[None], fs)
    beats = NativeBackend().delineate_block(block)
    pair = pair_leads(block, beats)
    frame_middles = (np.arange(pair.is_flat.shape[1]) + 0.5) * FRAME_SECONDS * fs
    tracks = [
        *_ventricular_targets(source, frame_middles),
        _unreliable_target(source, beats.rpeaks, frame_middles),
    ]
    return Example(
        source.dataset,
        source.subject,
        source.fold,
        pair.signal[0].astype(np.float16),
        beat_marks(pair, beats, fs)[0].astype(np.float16),
        np.array(tracks, np.float16),
        beat_inputs.waveforms(pair, beats, fs).astype(np.float16),
        pair.usable_at(beats),
        beat_inputs.timing(beats, fs),
        beat_inputs.wave_inputs(block.signal, beats, fs),
        _allowed_classes(source, beats.rpeaks),
        _allowed_rhythms(source, beats.rpeaks),
    )


def partners(beats: np.ndarray, others: np.ndarray, fs: float) -> np.ndarray:
    """Return the position among `others` of the same beat as each of `beats`, or -1."""
    return match(others, beats, _SAME_BEAT_S * fs)


def _is_inner(source: Source, samples: np.ndarray) -> np.ndarray:
    edge = _EDGE_S * source.fs
    return (samples > edge) & (samples < source.signal.shape[1] - edge)


def _widened(spans: Spans, margin: float) -> Spans:
    return merge_spans(spans + np.array([-margin, margin]))


def _fast_runs(source: Source, is_member: np.ndarray, least_beats: int) -> Spans:
    """The spans of runs of chosen beats at over 100 a minute."""
    is_link = is_member[:-1] & is_member[1:] & (np.diff(source.beats) < _FAST_RR_S * source.fs)
    links = runs(is_link)
    return source.beats[links[lengths(links) >= least_beats - 1]]


def _ventricular_targets(source: Source, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    certain = source.spans_of("VT", "VF")
    doubtful = [certain, source.spans_of("unknown", "noise")]
    if source.dataset == "cudb":  # its VT is mostly unmarked
        doubtful.append(_fast_runs(source, np.ones(len(source.beats), bool), 3))
    elif not isinstance(source.classes, str):
        is_ventricular = np.isin(source.classes, ["V", "F"])
        doubtful.append(_fast_runs(source, is_ventricular, 3))
        certain = merge_spans(np.concatenate([certain, _fast_runs(source, is_ventricular, 5)]))
    is_doubtful = covered(times, _widened(np.concatenate(doubtful), 0.4 * source.fs))
    ventricular = np.where(covered(times, certain), 1, np.where(is_doubtful, np.nan, 0))
    ventricular[covered(times, source.spans_of("no ECG"))] = 0
    fibrillating = np.where(covered(times, source.spans_of("VF")), 1, _VT_LIKE_VF)
    return ventricular, np.where(ventricular == 1, fibrillating, np.nan)


def _unreliable_target(source: Source, found: np.ndarray, times: np.ndarray) -> np.ndarray:
    """How wrong the delineator's beats are around each frame."""
    if source.beats is None:
        is_quiet = covered(times, source.spans_of("asystole"))
        return np.where(is_quiet & (_count_near(found, times, source.fs) == 0), 0, np.nan)
    missed = source.beats[partners(source.beats, found, source.fs) < 0]
    extra = found[partners(found, source.beats, source.fs) < 0]
    cost = _MISSED_COST * _count_near(missed[_is_inner(source, missed)], times, source.fs)
    cost += _EXTRA_COST * _count_near(extra[_is_inner(source, extra)], times, source.fs)
    cost[covered(times, source.spans_of("VT", "VF", "noise"))] = np.nan
    reach = make_spans(times - source.fs, times + source.fs)
    cost[overlap(reach, source.spans_of("no ECG")) > 1.2 * source.fs] = 1
    return np.minimum(cost, 1)


def _count_near(beats: np.ndarray, times: np.ndarray, fs: float) -> np.ndarray:
    reach = _ERROR_REACH_S * fs
    return np.searchsorted(beats, times + reach) - np.searchsorted(beats, times - reach)


def _allowed_classes(source: Source, found: np.ndarray) -> np.ndarray:
    no_beat = "-"
    if source.beats is None:
        allowed = np.full(len(found), source.classes + no_beat, object)
        allowed[covered(found, source.spans_of("VT"))] = "VF" + no_beat
    else:
        labelled = np.append(np.broadcast_to(source.classes, len(source.beats)), no_beat)
        allowed = labelled[partners(found, source.beats, source.fs)].astype(object)
        allowed[(allowed == no_beat) & ~_is_inner(source, found)] = ANY_CLASS + no_beat
    if source.beats is not None and not covered(source.beats, source.spans_of("VT")).any():
        allowed[covered(found, source.spans_of("VT"))] = "VF" + no_beat  # a burst spliced in
    allowed[covered(found, source.spans_of("VF", "noise"))] = ANY_CLASS + no_beat
    flags = [[letter in letters for letter in ANY_CLASS + no_beat] for letters in allowed]
    return np.array(flags, bool).reshape(len(found), len(ANY_CLASS) + 1)


def _allowed_rhythms(source: Source, found: np.ndarray) -> np.ndarray:
    names = np.array([SINUS, FIBRILLATION, FLUTTER])
    allowed = np.tile((names == source.rhythm) | (source.rhythm is None), (len(found), 1))
    for name in (FIBRILLATION, FLUTTER):
        allowed[covered(found, source.spans_of(name))] = names == name
    allowed[covered(found, source.spans_of("VT", "VF", "noise", "no ECG", "irregular"))] = True
    return allowed
