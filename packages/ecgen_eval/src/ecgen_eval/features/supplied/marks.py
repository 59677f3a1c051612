"""Beats and wave boundaries in WFDB annotation files.

Marks are a (beats, 7) array of samples: the QRS peak, then `BOUNDARIES`. NaN means that nobody
said, and `ABSENT` that the wave is not there.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from biocore.intervals import Spans
from biocore.io.annotations import write_wfdb_annotations
from biocore.io.contents import refusing
from ecgen_eval.features.beats import QRS_OFF, WAVE_KEYS, Beats
from ecgen_eval.features.classification.labels import BeatClass
from ecgen_eval.features.per_recording import median_over_leads

BOUNDARIES = ("P_Onsets", "P_Offsets", "QRS_Onsets", "QRS_Offsets", "T_Onsets", "T_Offsets")
N_MARKS = 1 + len(BOUNDARIES)
# The columns of the marks.
PEAK, P_ONSET, P_OFFSET, QRS_ONSET, QRS_OFFSET, T_ONSET, T_OFFSET = range(N_MARKS)
P_BOUNDS = slice(P_ONSET, P_OFFSET + 1)
QRS_BOUNDS = slice(QRS_ONSET, QRS_OFFSET + 1)
T_BOUNDS = slice(T_ONSET, T_OFFSET + 1)
ABSENT = -np.inf
TOLERANCE_SECONDS = 0.15  # ANSI/AAMI EC57's window for matching a beat

# The MIT-BIH symbols in each class of EC57. A class's letter is one of its symbols.
_SYMBOLS = {"N": "NLRBej", "S": "SAaJn", "V": "VEr", "F": "F", "Q": "Q/f?"}
BEAT_CLASS_OF_SYMBOL = {
    symbol: BeatClass[letter] for letter, symbols in _SYMBOLS.items() for symbol in symbols
}
BEAT_SYMBOLS = frozenset(BEAT_CLASS_OF_SYMBOL)


class MarkedBeats(NamedTuple):
    """What an annotation file says about beats.

    Attributes:
        marks: (beats, 7).
        symbols: Each beat's.
        p_peaks: Each beat's, or NaN.
        t_peaks: Likewise.
        flutter: The spans of ventricular flutter, where beats are not marked.
        fs: The rate at which samples are counted, if the file states one.
    """

    marks: np.ndarray
    symbols: np.ndarray
    p_peaks: np.ndarray
    t_peaks: np.ndarray
    flutter: Spans
    fs: float | None


def read_marks(path: Path) -> MarkedBeats:
    """Read a WFDB annotation file of beats alone, or of waves marked as `( p ) ( N ) ( t )`."""
    import wfdb

    with refusing(path):
        return parse_marks(wfdb.read_annotations(path.absolute()))


def parse_marks(annotation: Any) -> MarkedBeats:
    """Return what a `wfdb.Annotation` says about beats."""
    samples = np.asarray(annotation.sample, float)
    symbols = np.asarray(annotation.symbol, str)
    # A bracket belongs to the mark that it encloses.
    bounds = np.full((len(samples), 2), np.nan)
    bounds[1:, 0] = np.where(symbols[:-1] == "(", samples[:-1], np.nan)
    bounds[:-1, 1] = np.where(symbols[1:] == ")", samples[1:], np.nan)
    beats = np.flatnonzero(np.isin(symbols, list(BEAT_SYMBOLS)))

    # A file of beats alone says nothing about waves. Marking may also begin and end at a QRS.
    marks = np.full((len(beats), N_MARKS), ABSENT if ")" in symbols else np.nan)
    marks[:1, P_BOUNDS] = np.nan
    marks[-1:, T_BOUNDS] = np.nan
    marks[:, PEAK] = samples[beats]
    marks[:, QRS_BOUNDS] = bounds[beats]
    peaks = {}
    for symbol, columns, shift in (("p", P_BOUNDS, 0), ("t", T_BOUNDS, -1)):
        waves = np.flatnonzero(symbols == symbol)
        owners = np.searchsorted(beats, waves) + shift  # the next beat, or the one before
        is_owned = (owners >= 0) & (owners < len(beats))
        marks[owners[is_owned], columns] = bounds[waves[is_owned]]
        peaks[symbol] = np.full(len(beats), np.nan)
        peaks[symbol][owners[is_owned]] = samples[waves[is_owned]]

    edges = samples[np.isin(symbols, ["[", "]"])]
    flutter = np.append(edges, [np.inf] * (len(edges) % 2)).reshape(-1, 2)
    return MarkedBeats(marks, symbols[beats], peaks["p"], peaks["t"], flutter, annotation.fs)


def write_marks(path: Path, beats: Beats, classes: np.ndarray, record: int, fs: float) -> None:
    """Write one recording of a batch as `( p ) ( N ) ( t )`, with each beat's class for the `N`."""
    rows = beats.rows(record)
    samples = np.insert(beats.points[:, rows], QRS_OFF, beats.rpeaks[rows], axis=0).T
    symbols = np.tile(list("(p)(N)(t)"), (len(samples), 1))
    symbols[:, QRS_OFF] = [BeatClass(code).name for code in classes[rows].tolist()]
    is_known = np.isfinite(samples)
    whole_samples = np.rint(samples[is_known]).astype(np.int64)
    order = np.argsort(whole_samples, kind="stable")
    write_wfdb_annotations(path, whole_samples[order], symbols[is_known][order].tolist(), fs)


def as_marks(beats: Beats) -> np.ndarray:
    """Return found beats in the form of marks."""
    rows = [WAVE_KEYS.index(f"ECG_{name}") for name in BOUNDARIES]
    return np.vstack([beats.rpeaks, beats.points[rows]]).T


def match(found: np.ndarray, marked: np.ndarray, tolerance: float) -> np.ndarray:
    """Return for each marked beat the index of the found one that it pairs with, or -1.

    A pair are each other's nearest, and within `tolerance` samples.

    >>> match(np.array([100, 480, 900]), np.array([102, 300, 470]), 20).tolist()
    [0, -1, 1]
    """
    if not len(found) or not len(marked):
        return np.full(len(marked), -1)
    partners = nearest(found, marked)
    is_mutual = nearest(marked, found[partners]) == np.arange(len(marked))
    return np.where(is_mutual & (np.abs(found[partners] - marked) <= tolerance), partners, -1)


def nearest(candidates: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Return for each of `wanted` the index of the nearest of the sorted `candidates`."""
    return np.searchsorted((candidates[1:] + candidates[:-1]) / 2, wanted)


def align_leads(leads: Sequence[np.ndarray], fs: float) -> np.ndarray:
    """Line up each lead's marks as (leads, beats, 7), keeping the beats that half of them mark."""
    peaks = np.sort(np.concatenate([marks[:, PEAK] for marks in leads]))
    starts = peaks[np.diff(peaks, prepend=-np.inf) > TOLERANCE_SECONDS * fs]
    aligned = np.full((len(leads), len(starts), N_MARKS), np.nan)
    for lead, marks in zip(aligned, leads, strict=True):
        lead[np.searchsorted(starts, marks[:, PEAK], side="right") - 1] = marks
    return aligned[:, np.isfinite(aligned[:, :, PEAK]).mean(axis=0) >= 0.5]


def consensus(aligned: np.ndarray) -> np.ndarray:
    """Return the median over leads of each point that half of them have.

    A wave is absent only if it is so in every lead.
    """
    is_marked = np.isfinite(aligned)
    median = median_over_leads(np.where(is_marked, aligned, np.nan))
    otherwise = np.where((aligned == ABSENT).all(axis=0), ABSENT, np.nan)
    return np.where(2 * is_marked.sum(axis=0) >= len(aligned), median, otherwise)
