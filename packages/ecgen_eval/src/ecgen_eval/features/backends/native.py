"""The default backend."""

import numpy as np

from ecgen_eval.features import delineator
from ecgen_eval.features.backends.base import DelineationBackend
from ecgen_eval.features.beats import Beats, Waves
from ecgen_eval.features.blocks import Block
from ecgen_eval.features.utils import as_leads


class NativeBackend(DelineationBackend):
    """The learned multi-lead delineator. It takes any leads in any order, of any polarity and gain.

    >>> from biocore.simulation import simulate_ecg
    >>> rpeaks, waves = NativeBackend().delineate(simulate_ecg().recording.data, 500, 1)
    >>> len(rpeaks), waves["ECG_T_Offsets"].shape
    (12, (12,))
    """

    name = "native"
    description = "A small network over all leads at once; it declines what it cannot read."
    requires = ("onnxruntime",)
    works_in_blocks = True
    judges_signal = True

    def delineate(
        self, recording: np.ndarray, fs: float, primary_lead_idx: int = 0
    ) -> tuple[np.ndarray, Waves | None]:
        """See `DelineationBackend.delineate`."""
        return delineator.delineate_one(as_leads(recording), fs, primary_lead_idx).one(0)

    def delineate_block(self, block: Block) -> Beats:
        """See `DelineationBackend.delineate_block`."""
        return delineator.delineate_block(block)
