"""What a backend is."""

import numpy as np

from ecgen_eval.features.beats import Beats, Waves
from ecgen_eval.features.blocks import Block


class DelineationBackend:
    """Finds the beats of one recording and their wave points. Subclass it and write `delineate`.

    Attributes:
        name: Its name in the registry.
        description: One line.
        requires: The packages that it imports.
        works_in_blocks: Whether a few minutes at a time give the same beats, from any thread.
            Otherwise it gets whole recordings, one after another.
        judges_signal: Whether it reads all leads, and its beats in unreadable signal are to be
            dropped. Otherwise every beat stands, unless the primary lead is missing there.

    >>> class EverySecond(DelineationBackend):
    ...     name = "every_second"
    ...
    ...     def delineate(self, recording, fs, primary_lead_idx):
    ...         return np.arange(0, recording.shape[1], fs), None
    >>> EverySecond().delineate(np.zeros((1, 300)), 100, 0)
    (array([  0, 100, 200]), None)
    """

    name: str = ""
    description: str = ""
    requires: tuple[str, ...] = ()
    works_in_blocks: bool = False
    judges_signal: bool = False

    def delineate(
        self, recording: np.ndarray, fs: float, primary_lead_idx: int
    ) -> tuple[np.ndarray, Waves | None]:
        """Return `rpeaks` and `waves` for (leads, samples) at `fs` Hz.

        `rpeaks` are strictly increasing samples. `waves` is `None` if nothing could be delineated,
        else float arrays of one sample per beat, NaN where missing, under `ECG_P_Onsets`,
        `ECG_P_Offsets`, `ECG_QRS_Onsets`, `ECG_QRS_Offsets`, `ECG_T_Peaks` and `ECG_T_Offsets`,
        and optionally `ECG_P_Peaks` and `ECG_T_Onsets`.
        """
        raise NotImplementedError

    def delineate_batch(self, recordings: np.ndarray, fs: float, primary_lead_idx: int) -> Beats:
        """Return the beats of (N, leads, samples) at `fs` Hz as columns."""
        found = []
        for recording in recordings:
            rpeaks, waves = self.delineate(recording, fs, primary_lead_idx)
            found.append(Beats.of_one(rpeaks, waves, len(recording)))
        return Beats.concatenate(found)

    def delineate_block(self, block: Block) -> Beats:
        """Return the beats of a block. This is what the engine calls."""
        return self.delineate_batch(block.signal, block.fs, block.primary)
