"""Beats and wave boundaries in WFDB annotation files.

Marks are a (beats, 7) array of samples: the QRS peak, then `BOUNDARIES`. NaN means that nobody said; `ABSENT` that the
wave is not there.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from biocore.io.annotations import write_wfdb_annotations
from ecgen_eval.features.beats import QRS_OFF, Beats

BOUNDARIES = ("P_Onsets", "P_Offsets", "QRS_Onsets", "QRS_Offsets", "T_Onsets", "T_Offsets")
ABSENT = -np.inf
BEAT_SYMBOLS = frozenset("NLRBAaJSVrFejnE/fQ?")
TOLERANCE_SECONDS = 0.15  # ANSI/AAMI EC57's window for matching a beat


def read_marks(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Return a file's marks, and its (start, stop) spans of ventricular flutter, where beats are not marked."""
    import wfdb

    annotation = wfdb.read_annotations(path.absolute())
    samples, symbols = annotation.sample.astype(float), ["", *annotation.symbol, ""]
    no_wave = ABSENT if ")" in symbols else np.nan  # a file of beats alone says nothing about waves
    beats: list[list[float]] = []
    p_wave = [
        np.nan,
        np.nan,
    ]  # marking may begin at a QRS, so the first beat's P is unknown unless given
    for i, symbol in enumerate(symbols[1:-1]):
        bounds = [
            samples[i - 1] if symbols[i] == "(" else np.nan,
            samples[i + 1] if symbols[i + 2] == ")" else np.nan,
        ]
        if symbol == "p":
            p_wave = bounds
        elif symbol == "t" and beats:
            beats[-1][5:] = bounds
        elif symbol in BEAT_SYMBOLS:
            beats.append([samples[i], *p_wave, *bounds, no_wave, no_wave])
            p_wave = [no_wave] * 2
    marks = np.array(beats).reshape(-1, 7)
    marks[-1:, 5:][marks[-1:, 5:] == ABSENT] = np.nan
    edges = samples[np.isin(symbols[1:-1], ["[", "]"])]
    return marks, np.append(edges, [np.inf] * (len(edges) % 2)).reshape(-1, 2)


def write_marks(path: Path, beats: Beats, record: int, fs: float) -> None:
    """Write one recording's beats as `( p ) ( N ) ( t )`, like the QT Database. `N` here means any beat."""
    own = slice(beats.offsets[record], beats.offsets[record + 1])
    samples = np.insert(beats.points[:, own], QRS_OFF, beats.rpeaks[own], axis=0).T.ravel()
    known = np.flatnonzero(np.isfinite(samples))
    known = known[np.argsort(np.rint(samples[known]), kind="stable")]
    write_wfdb_annotations(
        path, np.rint(samples[known]).astype(np.int64), ["(p)(N)(t)"[k % 9] for k in known], fs
    )


def align_leads(leads: Sequence[np.ndarray], fs: float) -> np.ndarray:
    """Line up each lead's marks by beat as (leads, beats, 7), keeping the beats that half of the leads mark."""
    peaks = np.sort(np.concatenate([marks[:, 0] for marks in leads]))
    starts = peaks[np.diff(peaks, prepend=-np.inf) > TOLERANCE_SECONDS * fs]
    aligned = np.full((len(leads), len(starts), 7), np.nan)
    for lead, marks in zip(aligned, leads, strict=True):
        lead[np.searchsorted(starts, marks[:, 0], side="right") - 1] = marks
    return aligned[:, np.isfinite(aligned[:, :, 0]).mean(axis=0) >= 0.5]


def consensus(aligned: np.ndarray) -> np.ndarray:
    """The median over leads of each point that half of them have. A wave is absent only if it is so in every lead."""
    count = np.isfinite(aligned).sum(axis=0, keepdims=True)
    ranked = np.sort(np.where(np.isfinite(aligned), aligned, np.nan), axis=0)
    median = (
        np.take_along_axis(ranked, (count - 1) // 2, 0) + np.take_along_axis(ranked, count // 2, 0)
    )[0] / 2
    otherwise = np.where((aligned == ABSENT).all(axis=0), ABSENT, np.nan)
    return np.where(2 * count[0] >= len(aligned), median, otherwise)
