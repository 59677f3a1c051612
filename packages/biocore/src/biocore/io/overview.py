"""What was understood of a file."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from biocore.types import LazyRecording

_VALUES_PER_BLOCK = 1 << 22


def overview(parts: Sequence[LazyRecording]) -> pd.DataFrame:
    """Return a row per channel: its type, rate, unit, duration, and the number and total length of its gaps."""
    tables = []
    for part in parts:
        gaps, missing, in_gap = (
            np.zeros(part.n_channels, int),
            np.zeros(part.n_channels),
            np.zeros((part.n_channels, 1), bool),
        )
        for start in range(0, part.n_samples, size := _VALUES_PER_BLOCK // part.n_channels):
            absent = np.hstack(
                [in_gap, np.isnan(part.read(start, min(start + size, part.n_samples)))]
            )
            gaps, missing, in_gap = (
                gaps + (absent[:, 1:] > absent[:, :-1]).sum(axis=1),
                missing + absent[:, 1:].sum(axis=1),
                absent[:, -1:],
            )
        columns = {
            "channel": part.channel_names,
            "type": part.signal_type.value,
            "Hz": part.sample_rate,
            "unit": part.units,
        }
        lengths = {
            "samples": part.n_samples,
            "duration s": part.duration,
            "gaps": gaps,
            "missing s": missing / part.sample_rate,
        }
        tables.append(pd.DataFrame(columns | lengths))
    return pd.concat(tables, ignore_index=True)
