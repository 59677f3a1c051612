"""Naming the channels that are bad over most of a recording."""

import numpy as np

from biosqi.result.masks import STATES
from biosqi.result.verdicts import Verdicts

MOST_OF_THE_TIME = 0.5
_DEAD = [STATES.index(name) for name in ("missing_data", "flat_line", "zeroed")]
_UNJUDGED = [STATES.index(name) for name in ("too_short", "not_assessed")]
# A sound electrode on the forehead records every blink.
_SOUND = [STATES.index(name) for name in (None, "eye_movement")]
_IMPLAUSIBLE = STATES.index("implausible_amplitude")
_FAINT_MILLIVOLTS = 0.05  # above every type's least plausible amplitude, and below its greatest


def bad_channel_reason(result: Verdicts, channel: int, totals: np.ndarray) -> str | None:
    """Return why a channel is bad, or `None`. `totals` counts its samples in each of `STATES`."""
    group, _ = result.group_of(channel)
    reason = group.outliers.get(result.channel_names[channel])
    if reason:
        return reason
    judged = totals.sum() - totals[_UNJUDGED].sum()
    unusable = judged - totals[_SOUND].sum()
    if unusable <= MOST_OF_THE_TIME * judged:
        return None
    dead = totals[_DEAD].sum()
    if totals[_IMPLAUSIBLE] and _is_faint(result, channel):
        dead += totals[_IMPLAUSIBLE]
    return "flat" if dead > unusable / 2 else "noisy"


def _is_faint(result: Verdicts, channel: int) -> bool:
    """Whether a channel's implausible amplitude is mostly too small, as opposed to too large."""
    windows, column = result.own_windows(channel)
    is_implausible = windows.columns["cause"][:, column] == _IMPLAUSIBLE
    if not is_implausible.any():
        return False
    millivolts = windows.columns["amplitude_plausibility.value"][is_implausible, column]
    return bool(np.median(millivolts) < _FAINT_MILLIVOLTS)
