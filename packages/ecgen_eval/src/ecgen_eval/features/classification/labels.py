"""The kinds of beat and of episode, and what classification hands to the engine."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from biocore.intervals import Spans
from ecgen_eval.features.beats import Beats

FRAME_SECONDS = 0.256
SHAPE_SIZE = 32
UNKNOWN_CLASS = 255


class BeatClass(IntEnum):
    """The classes of ANSI/AAMI EC57: normal, supraventricular, ventricular, fusion, and paced."""

    N = 0
    S = 1
    V = 2
    F = 3
    Q = 4


class EpisodeKind(IntEnum):
    """What an episode can be. Tables give the name in lower case."""

    ATRIAL_FIBRILLATION = 0
    ATRIAL_FLUTTER = 1
    SUPRAVENTRICULAR_TACHYCARDIA = 2
    VENTRICULAR_TACHYCARDIA = 3
    VENTRICULAR_FIBRILLATION = 4
    PAUSE = 5
    PACED = 6
    UNREADABLE = 7


@dataclass(frozen=True)
class Episodes:
    """E episodes of a batch of recordings, as columns. Those of one kind do not overlap.

    Attributes:
        record: int64 (E,). The recording's position in the batch.
        kind: uint8 (E,). An `EpisodeKind`.
        spans: int64 (E, 2). Samples.
        confidence: float32 (E,). From 0 to 1.
    """

    record: np.ndarray
    kind: np.ndarray
    spans: Spans
    confidence: np.ndarray

    @classmethod
    def concatenate(cls, parts: Sequence[Episodes]) -> Episodes:
        """Put episodes one after another; with no parts there are none."""
        return cls(
            np.concatenate([np.empty(0, np.int64), *(part.record for part in parts)]),
            np.concatenate([np.empty(0, np.uint8), *(part.kind for part in parts)]),
            np.concatenate([np.empty((0, 2), np.int64), *(part.spans for part in parts)]),
            np.concatenate([np.empty(0, np.float32), *(part.confidence for part in parts)]),
        )


@dataclass(frozen=True)
class Descriptors:
    """All that classification keeps of the signal.

    Attributes:
        beats: The backend's beats, and any that were added.
        per_beat: Arrays of (beats, ...).
        per_frame: Arrays of (N, frames, ...), with a frame per `FRAME_SECONDS`.
    """

    beats: Beats
    per_beat: dict[str, np.ndarray]
    per_frame: dict[str, np.ndarray]


@dataclass(frozen=True)
class Classification:
    """The verdict on the B beats of some `Descriptors`.

    Attributes:
        kept: bool (B,). False for what is no beat after all.
        beat_class: uint8 (B,). A `BeatClass`.
        confidence: float32 (B,). In that class, from 0 to 1.
        shapes: float16 (B, `SHAPE_SIZE`). Beats that look alike are close here.
        episodes: Of all the recordings.
    """

    kept: np.ndarray
    beat_class: np.ndarray
    confidence: np.ndarray
    shapes: np.ndarray
    episodes: Episodes
