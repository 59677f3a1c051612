"""What a channel measures, and what its name says about that."""

import re
from enum import Enum
from functools import lru_cache

from biocore.errors import InputError
from biocore.leads import standard_lead


class SignalType(str, Enum):  # noqa: UP042 (the public interface fixes these bases)
    """What a channel measures. `AUX` is what may rightly stand still, such as SpO2 or a rate.

    >>> SignalType("ECG") is SignalType.ECG
    True
    """

    ECG = "ecg"
    PPG = "ppg"
    EEG = "eeg"
    RESP = "resp"
    ABP = "abp"
    EDA = "eda"
    EMG = "emg"
    EOG = "eog"
    AUX = "aux"
    GENERIC = "generic"

    @classmethod
    def _missing_(cls, value: object) -> SignalType:
        for member in cls:
            if member.value == str(value).strip().lower():
                return member
        choices = ", ".join(member.value for member in cls)
        raise InputError(f"signal_type must be one of {choices}; got {value!r}")


# Whole words, digits aside. The first type that matches wins, so that "Resp rate" and "ECG HR"
# are numbers derived from a waveform, and "Chest EMG" is no breathing belt.
_WORDS = {
    SignalType.AUX: (
        r"s[ap]o|osat|sat|oxygen|saturation|temp\w*|tmp|acc\w*|gyr\w*|magnet\w*|activity$"
        r"|marker|event|status|stat|trigger|ambient|light|battery|(body)?pos(ition)?|body"
        r"|rate|bpm|hr|pr|heartrate|pulserate|etco|perfusion|ptt|ni?bp\w*|steps"
        r"|sys(tolic)?|dia(s|stolic)?|abp(sys|dias?|mean|[sdm])"
    ),
    SignalType.EMG: r"s?emg\w*|chin|legs?|[lr]leg|(sub)?mental(is)?|tibial(is)?|[lr]at",
    SignalType.EOG: r"[hv]?eog[hvlr]?|[lrhv]eo[g]?|loc|roc",
    SignalType.EDA: r"eda|gsr|sc[lr]|electrodermal|skin conductance",
    # These are no arterial pressure, and no breathing even if they are taken at the nose.
    SignalType.GENERIC: r"pap|cvp|icp|snor\w*|sound|mic",
    SignalType.ABP: r"[ai]?bp|art|arterial|aobp|blood pressure",
    SignalType.ECG: r"e[ck]g|ml(i{1,3})|mcl|electrocardiogram",
    SignalType.PPG: r"ppg|pleth\w*|bvp|pulse|cardiac|ir|red|green|infrared",
    SignalType.RESP: (
        r"resp\w*|rsp|breath\w*|capno\w*|airflow|flow|thor\w*|chest|abd\w*|nasal|oronasal"
        r"|cannula|therm(istor)?|ribcage|atmung|pzt|rip"
    ),
    SignalType.EEG: r"eeg",
}
_PATTERNS = {
    signal_type: re.compile(rf"(?<![^\W\d_])({words})(?![^\W\d_])")
    for signal_type, words in _WORDS.items()
}
_OTHER_LEAD = re.compile(r"v[1-9]?r?|cm\d|cc\d|cs\d\d")
_EYE_DERIVATION = re.compile(r"e[12][-:_ /]?([am][12]|fpz|e[12])")
_ELECTRODE = r"(fp|af|fc|ft|cp|tp|po|[fctpo])(z|10|[1-9])"
_SCALP_DERIVATION = re.compile(rf"{_ELECTRODE}\.*([-:_ /]?({_ELECTRODE}|[am][12])|[-:_ ]\w+)?")
_UNITS_OF_DERIVED_NUMBERS = ("bpm", "1/min", "/min", "pm")


@lru_cache(maxsize=4096)
def guess_type(name: str | None, unit: str | None = None) -> SignalType | None:
    """Return the type that a channel's `name` and `unit` suggest, or `None` if they suggest none.

    >>> [guess_type(name).value for name in ("MLII", "PLETH", "EEG Fpz-Cz", "SpO2")]
    ['ecg', 'ppg', 'eeg', 'aux']
    >>> guess_type("Pulse", "bpm").value
    'aux'
    """
    text = (name or "").strip().lower()
    if (unit or "").strip().lower() in _UNITS_OF_DERIVED_NUMBERS:
        return SignalType.AUX
    if standard_lead(text) or _OTHER_LEAD.fullmatch(text):
        return SignalType.ECG
    if text == "co2":
        return SignalType.RESP
    if text.startswith("electrodermal"):
        return SignalType.EDA
    for signal_type, pattern in _PATTERNS.items():
        if pattern.search(text):
            return signal_type
    if _EYE_DERIVATION.fullmatch(text):
        return SignalType.EOG
    return SignalType.EEG if _SCALP_DERIVATION.fullmatch(text) else None
