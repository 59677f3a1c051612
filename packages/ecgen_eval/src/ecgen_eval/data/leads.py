"""From a source's channels to ECG leads: which ones, under which names, and in mV."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from biocore.errors import InputError
from biocore.leads import LIMB_LEADS, STANDARD_LEADS, standard_lead
from biocore.types import SignalType, guess_type
from biocore.units import millivolts_per

INDEPENDENT_LEADS = ("I", "II", *STANDARD_LEADS[6:])
_LIMB_WEIGHTS = np.array(list(LIMB_LEADS.values()))
_MOST_UNEXPLAINED = 0.02  # of the limb leads' squared slopes


class Channel(NamedTuple):
    """A channel as its source describes it; `number` is its position there."""

    number: int
    name: str
    unit: str | None
    signal_type: SignalType


def choose_leads(
    channels: Sequence[Channel], lead_names: Sequence[str] | None, asked_for: Sequence[str] | None
) -> list[Channel]:
    """Return the ECG channels and any that are `asked_for`, or else those of no known type.

    `lead_names` renames either all the channels, or just the ones that are chosen.
    """
    if lead_names is not None and len(lead_names) == len(channels):
        return choose_leads(list(map(_renamed, channels, lead_names, strict=True)), None, asked_for)
    asked = {name.casefold() for name in asked_for or ()}
    leads = [c for c in channels if c.signal_type is SignalType.ECG or c.name.casefold() in asked]
    leads = leads or [c for c in channels if _is_of_unknown_type(c)]
    if not leads:
        names = ", ".join(channel.name for channel in channels)
        raise InputError(f"it has no ECG among {names}; choose one with channels= (--channel)")
    if lead_names is None:
        return leads
    if len(lead_names) != len(leads):
        raise InputError(
            f"lead_names (--lead-names) has {len(lead_names)} names for {len(leads)} leads"
        )
    return list(map(_renamed, leads, lead_names, strict=True))


def _is_of_unknown_type(channel: Channel) -> bool:
    return channel.signal_type is SignalType.GENERIC and guess_type(channel.name) is None


def _renamed(channel: Channel, name: str) -> Channel:
    """What a caller names as a lead is one, unless the name says otherwise, as PLETH does."""
    signal_type = guess_type(str(name))
    if signal_type in (None, SignalType.EEG):  # C1 to C6 are chest electrodes too
        signal_type = SignalType.ECG
    return channel._replace(name=str(name), signal_type=signal_type)


def unnamed_leads(count: int) -> list[str]:
    """Return the names that leads get when their source gives none."""
    return [f"ch{k}" for k in range(count)]


@lru_cache(maxsize=256)
def standard_names(names: tuple[str, ...]) -> tuple[str, ...]:
    """Return each lead's usual spelling. MLII keeps its name: its electrodes are on the torso."""
    standard = tuple(
        name if name.upper().startswith("ML") else standard_lead(name) or name for name in names
    )
    return standard if len(set(standard)) == len(standard) else names


@lru_cache(maxsize=256)
def gains_to_mv(
    units: tuple[str | None, ...], default_unit: str | None
) -> tuple[np.ndarray | None, bool]:
    """Return a column of gains, or `None` if all are 1, and whether all the leads end up in mV."""
    default = millivolts_per(default_unit)
    gains = [millivolts_per(unit) or default or (None if unit else 1.0) for unit in units]
    column = np.array([[gain or 1.0] for gain in gains])
    return None if (column == 1).all() else column, all(gains)


def twelve_from_eight(records: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """Return the standard leads of (N, 8, T) that holds I, II and V1 to V6 under these `names`."""
    independent = records[:, [names.index(lead) for lead in INDEPENDENT_LEADS]]
    with np.errstate(invalid="ignore"):
        derived = _LIMB_WEIGHTS[2:] @ independent[:, :2]
    return np.concatenate([independent[:, :2], derived, independent[:, 2:]], axis=1)


def obeys_einthoven(records: np.ndarray) -> bool:
    """Return whether (N, 12, T) starts with the six limb leads in their standard order."""
    if records.shape[1] != len(STANDARD_LEADS):
        return False
    limbs = np.nan_to_num(records[:, :6].astype(np.float64), posinf=0, neginf=0)
    slopes = np.diff(limbs.clip(-1e30, 1e30), axis=2)
    unexplained = slopes - _LIMB_WEIGHTS @ slopes[:, :2]
    return bool(np.square(unexplained).sum() < _MOST_UNEXPLAINED * np.square(slopes).sum())
