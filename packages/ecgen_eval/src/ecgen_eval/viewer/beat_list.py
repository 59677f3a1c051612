"""A recording's beats as the user corrects them, and the annotation file that keeps them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from biocore.output import whole_file
from ecgen_eval.features.classification.labels import BeatClass

NO_BEAT = -1  # as a class: there is none at that sample
NO_SHAPE = -1  # of a beat that the user added

# In the WFDB annotation format, a 16-bit word holds a code and 10 bits of time since the last mark.
_TIME_BITS = 10
_WFDB_CODES = {"N": 1, "S": 9, "V": 5, "F": 6, "Q": 13}
_NOTE = 22 << _TIME_BITS
_SKIP = 59 << _TIME_BITS
_TEXT = 63 << _TIME_BITS
_END_OF_HEADER = [_SKIP, 0xFFFF, 0xFFFF, 1]  # a step back and an empty mark, as WFDB writes it


@dataclass(frozen=True, eq=False)
class BeatList:
    """Beats in order of time. An edit is such a list too, in which a class may be `NO_BEAT`.

    Attributes:
        samples: Where each beat is.
        classes: Its `BeatClass`.
        shapes: Its cluster, or `NO_SHAPE`.

    >>> beats = BeatList(np.array([10, 20]), np.array([0, 0]), np.array([0, 0]))
    >>> edit = BeatList(np.array([15, 20]), np.array([2, NO_BEAT]), np.array([NO_SHAPE, 0]))
    >>> beats.edited(edit).samples.tolist()
    [10, 15]
    >>> beats.edited(edit).edited(beats.at(edit.samples)).samples.tolist()
    [10, 20]
    """

    samples: np.ndarray
    classes: np.ndarray
    shapes: np.ndarray

    @cached_property
    def class_counts(self) -> dict[str, int]:
        """The number of beats of each class, by its letter."""
        counts = np.bincount(self.classes, minlength=len(BeatClass))
        return {beat_class.name: int(counts[beat_class]) for beat_class in BeatClass}

    def select(self, rows: np.ndarray | slice) -> BeatList:
        """Return the beats at some `rows`."""
        return BeatList(self.samples[rows], self.classes[rows], self.shapes[rows])

    def at(self, samples: np.ndarray) -> BeatList:
        """Return the edit that would put these `samples` back as they are now."""
        _, wanted, own = np.intersect1d(
            samples, self.samples, assume_unique=True, return_indices=True
        )
        classes = np.full(len(samples), NO_BEAT)
        shapes = np.full(len(samples), NO_SHAPE)
        classes[wanted] = self.classes[own]
        shapes[wanted] = self.shapes[own]
        return BeatList(samples, classes, shapes)

    def edited(self, edit: BeatList) -> BeatList:
        """Return the list with what `edit` has at each of its samples."""
        kept = self.select(~np.isin(self.samples, edit.samples))
        new = edit.select(edit.classes != NO_BEAT)
        rows = np.searchsorted(kept.samples, new.samples)
        return BeatList(
            np.insert(kept.samples, rows, new.samples),
            np.insert(kept.classes, rows, new.classes),
            np.insert(kept.shapes, rows, new.shapes),
        )

    def save(self, path: Path, fs: float) -> None:
        """Write the beats, sampled at `fs` Hz, as a WFDB annotation file: whole or not at all.

        Every edit saves every beat, and wfdb's own writer takes over half a second for a day's.
        """
        codes = np.array([_WFDB_CODES[beat_class.name] for beat_class in BeatClass])[self.classes]
        steps = np.diff(self.samples, prepend=0)
        is_far = steps >= 1 << _TIME_BITS
        marks = codes << _TIME_BITS | np.where(is_far, 0, steps)
        far = steps[is_far]
        skips = np.column_stack([np.full(len(far), _SKIP), far >> 16, far & 0xFFFF])
        words = np.insert(marks, np.flatnonzero(is_far).repeat(skips.shape[1]), skips.ravel())
        text = f"## time resolution: {fs:.12g}".encode()
        padded = np.frombuffer(text + b"\0" * (len(text) % 2), "<u2")
        whole = np.concatenate([[_NOTE, _TEXT | len(text)], padded, _END_OF_HEADER, words, [0]])
        with whole_file(path) as draft:
            draft.write_bytes(whole.astype("<u2").tobytes())
