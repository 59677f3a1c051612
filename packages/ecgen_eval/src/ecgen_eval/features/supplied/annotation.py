"""One recording's beats, classes and waves as a user gives them, in place of the backend's."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from biocore.errors import InputError
from ecgen_eval.features.beats import POINT_COLUMNS, WAVE_KEYS, Beats
from ecgen_eval.features.classification.labels import UNKNOWN_CLASS
from ecgen_eval.features.supplied.marks import (
    BEAT_CLASS_OF_SYMBOL,
    BOUNDARIES,
    PEAK,
    TOLERANCE_SECONDS,
    MarkedBeats,
    match,
    nearest,
)

# Our name for the beats' samples, and NeuroKit2's.
PEAK_COLUMNS = ("r_sample", "ECG_R_Peaks")


@dataclass(frozen=True)
class Annotation:
    """The beats of one recording.

    Attributes:
        beats: With whatever wave points were given.
        classes: uint8 per beat: a `BeatClass`, or `UNKNOWN_CLASS` to have it found.
        needs_waves: Whether the backend is to find the waves at these beats.
    """

    beats: Beats
    classes: np.ndarray
    needs_waves: bool

    @classmethod
    def of_columns(cls, columns: Mapping[str, ArrayLike]) -> Annotation:
        """Take `r_sample` and, if there, `beat_class` and wave points, in any order of beats.

        A beat that comes twice, as in a table with a row per lead, counts once.
        """
        name = next((name for name in PEAK_COLUMNS if name in columns), None)
        if name is None:
            raise InputError(f"annotations need r_sample; got {', '.join(map(str, columns))}")
        samples = _numbers(columns[name], name)
        rpeaks, rows = np.unique(np.rint(samples), return_index=True)
        waves = {}
        for key, column in zip(WAVE_KEYS, POINT_COLUMNS, strict=True):
            for name in columns.keys() & {key, column}:
                waves[key] = _one_per_beat(_numbers(columns[name], name), name, len(samples))[rows]
        symbols = None
        if "beat_class" in columns:
            letters = np.asarray(columns["beat_class"], dtype="O")
            symbols = _one_per_beat(letters, "beat_class", len(samples))[rows]
        beats = Beats.of_one(rpeaks, waves)
        return cls(beats, class_codes(symbols, len(rows)), bool(np.isnan(beats.points).all()))

    @classmethod
    def of_marks(cls, marked: MarkedBeats, fs: float) -> Annotation:
        """Take what an annotation file says, for a recording at `fs` Hz."""
        bounds = np.delete(marked.marks, PEAK, axis=1).T
        points = {f"ECG_{name}": row for name, row in zip(BOUNDARIES, bounds, strict=True)}
        points |= {"ECG_P_Peaks": marked.p_peaks, "ECG_T_Peaks": marked.t_peaks}
        points["r_sample"] = marked.marks[:, PEAK]
        scale = fs / (marked.fs or fs)
        columns = {name: samples * scale for name, samples in points.items()}
        # Files of wave boundaries, such as LUDB's, write N for any QRS.
        has_classes = not np.isfinite(bounds).any() or (marked.symbols != "N").any()
        return cls.of_columns(columns | {"beat_class": marked.symbols} if has_classes else columns)

    def between(self, first: int, last: int, n_leads: int) -> Beats:
        """Return the beats in a block, with samples counted from its start."""
        rpeaks = self.beats.rpeaks
        beats = self.beats.select((rpeaks >= first) & (rpeaks < last)).shifted(-first)
        return replace(beats, usable_leads=np.ones((len(beats.rpeaks), n_leads), bool))

    def classes_at(self, rpeaks: np.ndarray) -> np.ndarray:
        """Return the classes of those of its beats that lie at `rpeaks`."""
        return self.classes[np.searchsorted(self.beats.rpeaks, rpeaks)]


def class_codes(symbols: ArrayLike | None, n_beats: int) -> np.ndarray:
    """Turn class letters or WFDB beat symbols into codes. A blank one is unknown."""
    codes = np.full(n_beats, UNKNOWN_CLASS, np.uint8)
    if symbols is None:
        return codes
    given = _one_per_beat(np.asarray(symbols, object), "beat_class", n_beats).astype(str)
    for symbol in set(given.tolist()) - {"", "nan", "None", "<NA>"}:
        if symbol not in BEAT_CLASS_OF_SYMBOL:
            raise InputError(f"a beat's class must be N, S, V, F or Q; got {symbol!r}")
        codes[given == symbol] = BEAT_CLASS_OF_SYMBOL[symbol]
    return codes


def with_waves_of(found: Beats, given: Beats, fs: float) -> Beats:
    """Give each of one recording's `given` beats the waves of the `found` beat that it matches."""
    if not len(found.rpeaks):
        return given
    partners = match(found.rpeaks, given.rpeaks, TOLERANCE_SECONDS * fs)
    is_matched = partners >= 0
    return replace(
        given,
        points=np.where(is_matched, found.points[:, partners], np.nan),
        usable_leads=found.usable_leads[nearest(found.rpeaks, given.rpeaks)],
        paced=is_matched & found.paced[partners],
    )


def _numbers(values: ArrayLike, name: str) -> np.ndarray:
    try:
        numbers = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be sample numbers: {error}") from error
    if numbers.ndim != 1:
        raise InputError(f"{name} must be 1-D; got shape {numbers.shape}")
    return numbers


def _one_per_beat(values: np.ndarray, name: str, n_beats: int) -> np.ndarray:
    if values.shape != (n_beats,):
        raise InputError(f"{name} has {values.size} entries for {n_beats} beats")
    return values
