"""Beats without their waves, several times sooner.

A tiny network that was taught the delineator's QRS track reads the whole lead. The delineator is
asked only where that one is unsure, or leaves a gap in the rhythm.
"""

import numpy as np

from biocore.intervals import Spans, lengths, make_spans, merge_spans, to_mask
from ecgen_eval.features.beats import Beats
from ecgen_eval.features.blocks import RATE, Block
from ecgen_eval.features.delineator.complexes import find_complexes
from ecgen_eval.features.delineator.conditioning import STRIDE, condition
from ecgen_eval.features.delineator.peaks import main_deflections
from ecgen_eval.features.delineator.tracks import TRACK_RATE, Tracks, find_rises
from ecgen_eval.features.runtime import shipped_network

_TRACK_STRIDE = 2 * STRIDE  # the tracks have twice the leads' rate
_FAINT_LEVEL = 0.15
_SURE_LEVEL = 0.8
_LONG_INTERVAL = 1.6  # times the usual one
_LONGEST_INTERVAL = 2 * TRACK_RATE
_REACH = round(0.5 * TRACK_RATE)  # around a doubt, within which the delineator decides
_CONTEXT = 6 * _TRACK_STRIDE  # 1.5 s more on each side, for it to read


def find_rpeaks(block: Block) -> Beats:
    """Return the beats of a block of one recording and one lead."""
    ((conditioned,),) = condition(block.leads)
    (qrs,) = shipped_network("beat_finder").run(None, {"leads": conditioned[None, None, None]})[0]
    length = 2 * block.leads.shape[2] - 1
    readable = np.ones_like(qrs)
    _ask_delineator(conditioned, _doubts(qrs, length), qrs, readable)
    unused = np.empty(0, np.float32)
    complexes = find_complexes(Tracks(unused, qrs, unused, readable, len(qrs), length))
    bounds = np.array([complexes.onsets, complexes.offsets]) * (RATE / TRACK_RATE)
    zeros = np.zeros_like(complexes.window)
    peaks = main_deflections(block.leads, record=zeros, lead=zeros, bounds=bounds)
    return Beats.of_one(block.samples_at(peaks), None)


def _doubts(qrs: np.ndarray, length: int) -> Spans:
    """The faint rises of the track, and the long intervals between its sure ones."""
    rises = find_rises(qrs, np.array([0]), np.array([length]), _FAINT_LEVEL)
    centres = rises.centres.astype(np.int64)
    is_sure = qrs[centres] > _SURE_LEVEL
    edges = np.concatenate([[0], centres[is_sure], [length]])
    intervals = make_spans(edges[:-1], edges[1:])
    longest = min(_LONG_INTERVAL * np.median(lengths(intervals)), _LONGEST_INTERVAL)
    faint = make_spans(centres[~is_sure] - _REACH, centres[~is_sure] + _REACH)
    doubts = np.concatenate([faint, intervals[lengths(intervals) > longest]])
    return merge_spans(doubts.clip(0, length))


def _ask_delineator(
    conditioned: np.ndarray, doubts: Spans, qrs: np.ndarray, readable: np.ndarray
) -> None:
    """Overwrite the two tracks within `doubts`. The pieces are read in one run, end to end."""
    if not len(doubts):
        return
    starts, stops = doubts.T // _TRACK_STRIDE * _TRACK_STRIDE
    pieces = merge_spans(make_spans(starts - _CONTEXT, stops + _TRACK_STRIDE + _CONTEXT))
    is_read = to_mask(pieces, 0, len(qrs))
    is_doubtful = to_mask(doubts, 0, len(qrs))
    joined = conditioned[is_read[::2]]
    tracks, _ = shipped_network("delineator").run(None, {"leads": joined[None, None, None]})
    _, better_qrs, _, better_readable = tracks[0]
    qrs[is_doubtful] = better_qrs[is_doubtful[is_read]]
    readable[is_doubtful] = better_readable[is_doubtful[is_read]]
