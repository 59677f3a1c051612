"""The beats of a batch of recordings, kept as columns."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

WAVE_KEYS = (
    "ECG_P_Onsets",
    "ECG_P_Peaks",
    "ECG_P_Offsets",
    "ECG_QRS_Onsets",
    "ECG_QRS_Offsets",
    "ECG_T_Onsets",
    "ECG_T_Peaks",
    "ECG_T_Offsets",
)


@dataclass(frozen=True)
class Beats:
    """B beats of N recordings with L leads, one recording after another.

    Attributes:
        offsets: int64 (N + 1,). Recording `i` owns beats `offsets[i]` to `offsets[i + 1]`.
        rpeaks: int64 (B,). Sample within the recording, strictly increasing there.
        points: float64 (8, B). Samples in the order of `WAVE_KEYS`; NaN where a wave is absent or cut off.
        usable_leads: bool (B, L). Whether the lead shows a readable ECG around the beat.
        unbroken: bool (B,). Whether the signal is readable up to the next beat, so that the time between them is an
            RR interval. False for a recording's last beat.
    """

    offsets: np.ndarray
    rpeaks: np.ndarray
    points: np.ndarray
    usable_leads: np.ndarray
    unbroken: np.ndarray
