"""A user's own beats, classes and waves, in place of the backend's."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from biocore.errors import InputError
from ecgen_eval.data.dataset import ECGDataset
from ecgen_eval.features.beats import Beats
from ecgen_eval.features.classification.labels import UNKNOWN_CLASS, BeatClass

# The MIT-BIH symbols in each class of ANSI/AAMI EC57. A class's letter is one of its symbols.
_SYMBOLS = {"N": "NLRBej", "S": "SAaJn", "V": "VEr", "F": "F", "Q": "Q/f?"}
BEAT_CLASS_OF_SYMBOL = {
    symbol: BeatClass[letter] for letter, symbols in _SYMBOLS.items() for symbol in symbols
}
_SAME_BEAT_SECONDS = 0.15  # EC57's window for matching a beat

# Gives the annotation of the recording at a position, or `None` to measure it as usual.
type AnnotationSource = Callable[[ECGDataset, int], Annotation | None]


@dataclass(frozen=True)
class Annotation:
    """One recording's beats as a user gives them.

    Attributes:
        beats: With whatever wave points were given.
        classes: uint8 per beat: a `BeatClass`, or `UNKNOWN_CLASS` to have it found.
        needs_waves: Whether the backend is to find the waves at these beats.
    """

    beats: Beats
    classes: np.ndarray
    needs_waves: bool

    @classmethod
    def of(cls, beats: Beats, symbols: ArrayLike | None, needs_waves: bool) -> Annotation:
        """Pair beats with their class letters or WFDB symbols. A blank one is unknown."""
        classes = np.full(len(beats.rpeaks), UNKNOWN_CLASS, np.uint8)
        if symbols is None:
            return cls(beats, classes, needs_waves)
        letters = np.asarray(symbols, dtype=object)
        if letters.shape != classes.shape:
            raise InputError(f"beat_class has {letters.size} entries for {len(classes)} beats")
        for symbol in {letter for letter in letters if isinstance(letter, str) and letter}:
            if symbol not in BEAT_CLASS_OF_SYMBOL:
                raise InputError(f"a beat's class must be N, S, V, F or Q; got {symbol!r}")
            classes[np.isin(letters.astype(str), symbol)] = BEAT_CLASS_OF_SYMBOL[symbol]
        return cls(beats, classes, needs_waves)

    def between(self, first: int, last: int, n_leads: int) -> Beats:
        """Return the beats in a block, with samples counted from its start."""
        rpeaks = self.beats.rpeaks
        beats = self.beats.select((rpeaks >= first) & (rpeaks < last)).shifted(-first)
        return replace(beats, usable_leads=np.ones((len(beats.rpeaks), n_leads), bool))

    def classes_at(self, rpeaks: np.ndarray) -> np.ndarray:
        """Return the classes of those of its beats that lie at `rpeaks`."""
        return self.classes[np.searchsorted(self.beats.rpeaks, rpeaks)]


def with_waves_of(found: Beats, given: Beats, fs: float) -> Beats:
    """Give each of one recording's `given` beats the waves of the `found` beat that it matches."""
    if not len(found.rpeaks) or not len(given.rpeaks):
        return given
    nearest = _nearest(found.rpeaks, given.rpeaks)
    is_mutual = _nearest(given.rpeaks, found.rpeaks)[nearest] == np.arange(len(nearest))
    is_match = is_mutual & (np.abs(found.rpeaks[nearest] - given.rpeaks) <= _SAME_BEAT_SECONDS * fs)
    return replace(
        given,
        points=np.where(is_match, found.points[:, nearest], np.nan),
        usable_leads=found.usable_leads[nearest],
        paced=is_match & found.paced[nearest],
    )


def _nearest(candidates: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return np.searchsorted((candidates[1:] + candidates[:-1]) / 2, wanted)
