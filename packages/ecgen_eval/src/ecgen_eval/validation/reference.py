"""What a record's annotation files hold to be true."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from biocore.intervals import Spans, lengths, make_spans
from biocore.io.contents import refusing
from ecgen_eval.features.supplied.marks import (
    BEAT_CLASS_OF_SYMBOL,
    PEAK,
    align_leads,
    consensus,
    parse_marks,
)
from ecgen_eval.rhythm.annotations import marked_episodes

USUAL_ANNOTATORS = ("q1c", "atr")
NO_SPANS = np.empty((0, 2), np.int64)
# Times a short RR interval: in a file of wave marks, a longer gap hides unmarked beats.
_SKIPPED_BEAT = 1.45


@dataclass(frozen=True)
class Reference:
    """One annotation of a recording, in the recording's samples.

    Attributes:
        marks: (beats, 7), as `parse_marks` gives them.
        classes: Each beat's `BeatClass`.
        episodes: The spans of each kind.
        has_rhythms: Whether changes of rhythm are marked, so that an absent episode is known.
    """

    marks: np.ndarray
    classes: np.ndarray
    episodes: dict[str, Spans]
    has_rhythms: bool

    @property
    def has_waves(self) -> bool:
        """Whether it marks wave boundaries. Such files skip beats, and call all of them N."""
        return bool(np.isfinite(np.delete(self.marks, PEAK, axis=1)).any())

    def spans(self, kind: str) -> Spans:
        """Return the episodes of a kind."""
        return self.episodes.get(kind, NO_SPANS)

    def rr_spans(self) -> Spans:
        """Return the spans from each beat to the next."""
        peaks = self.marks[:, PEAK]
        return make_spans(peaks[:-1], peaks[1:])

    def unmarked(self) -> Spans:
        """Return where a beat with no mark is no error: in fibrillation, or among skipped beats."""
        if not self.has_waves or len(self.marks) < 2:
            return self.spans("ventricular_fibrillation")
        gaps = self.rr_spans()
        return gaps[lengths(gaps) > _SKIPPED_BEAT * np.quantile(lengths(gaps), 0.25)]


def annotation_file(record: Path, annotator: str | None) -> Path | None:
    """Return the file of the given annotator beside a record, or else of the first usual one."""
    suffixes = [annotator.lstrip(".")] if annotator else USUAL_ANNOTATORS
    files = (record.with_suffix(f".{suffix}") for suffix in suffixes)
    return next(filter(Path.is_file, files), None)


def files_per_lead(record: Path, lead_names: Sequence[str]) -> list[Path]:
    """Return an annotation file named after each lead, as in LUDB; none unless all are there."""
    files = [record.with_suffix(f".{name.lower().replace('/', '')}") for name in lead_names]
    return files if all(file.is_file() for file in files) else []


def read_reference(path: Path, fs: float, n_samples: int) -> Reference:
    """Read a WFDB annotation file for a recording of `n_samples` at `fs` Hz."""
    import wfdb

    with refusing(path):
        annotation = wfdb.read_annotations(path.absolute())
    beats = parse_marks(annotation)
    scale = fs / (beats.fs or fs)  # an annotator may count at a rate of its own
    episodes = marked_episodes(annotation, round(n_samples / scale))
    return Reference(
        marks=beats.marks * scale,
        classes=np.array([BEAT_CLASS_OF_SYMBOL[symbol] for symbol in beats.symbols], np.uint8),
        episodes={kind: spans * scale for kind, spans in episodes.items()},
        has_rhythms="+" in annotation.symbol,
    )


def agree(leads: Sequence[Reference], fs: float) -> Reference:
    """Return the first lead's reference with the median of all the leads' marks."""
    aligned = align_leads([lead.marks for lead in leads], fs)
    return replace(leads[0], marks=consensus(aligned))
