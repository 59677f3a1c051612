"""What was understood of a file."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from biocore.types import LazyRecording

_VALUES_PER_BLOCK = 1 << 22


def overview(parts: Sequence[LazyRecording]) -> pd.DataFrame:
    """Return a row per channel: its type, rate, unit, duration, and its gaps' number and length."""
    return pd.concat(map(_describe, parts), ignore_index=True)


def _describe(part: LazyRecording) -> pd.DataFrame:
    n_gaps = np.zeros(part.n_channels, int)
    n_missing = np.zeros(part.n_channels, int)
    was_missing = np.zeros((part.n_channels, 1), bool)
    block = _VALUES_PER_BLOCK // part.n_channels
    for start in range(0, part.n_samples, block):
        is_missing = np.isnan(part.read(start, min(start + block, part.n_samples)))
        starts_gap = is_missing & np.diff(is_missing, prepend=was_missing)
        n_gaps += starts_gap.sum(axis=1)
        n_missing += is_missing.sum(axis=1)
        was_missing = is_missing[:, -1:]
    return pd.DataFrame(
        {
            "channel": part.channel_names,
            "type": [signal_type.value for signal_type in part.channel_types],
            "Hz": part.sample_rate,
            "unit": part.units,
            "samples": part.n_samples,
            "duration s": part.duration,
            "gaps": n_gaps,
            "missing s": n_missing / part.sample_rate,
        }
    )
