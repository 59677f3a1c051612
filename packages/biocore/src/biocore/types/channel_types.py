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


# Whole words, digits aside. The first that matches wins, so that "Resp rate" and "ECG HR" are
# numbers derived from a waveform, and "Chest EMG" is no breathing belt.
_WORDS = (
    # What is derived from a signal, or describes it
    (
        SignalType.AUX,
        r"rate|bpm|hr|pr|heartrate|pulserate|etco|perfusion|ptt|ni?bp\w*|s[ap]o|osat"
        r"|sys(tolic)?|dia(s|stolic)?|abp(sys|dias?|mean|[sdm])"
        r"|marker|event|status|stat|trigger|ambient|quality|phase|(on|off)sets|peaks|troughs",
    ),
    # The signal's own name
    (SignalType.RESP, r"resp|respiration"),
    (SignalType.EMG, r"s?emg\w*|electromyo\w*"),
    (SignalType.EOG, r"[hv]?eog[hv]?[lrab]?|[lrhv]eog?|electrooculo\w*"),
    (SignalType.EDA, r"eda|gsr|electrodermal|skin conductance"),
    (SignalType.ECG, r"e[ck]g|ml(i{1,3})|mcl|electrocardio\w*"),
    (SignalType.PPG, r"ppg|(photo)?pleth\w*|bvp|blood volume"),
    # A sensor or a place
    (SignalType.EMG, r"chin|[lr]?legs?|(sub)?mental(is)?|tibial(is)?|^[lr]at(?=\d|$)"),
    (SignalType.EOG, r"loc|roc"),
    (SignalType.EEG, r"eeg"),
    (SignalType.EDA, r"sc[lr]"),
    (SignalType.GENERIC, r"pap|cvp|icp|snor\w*|sound|mic"),  # neither arterial nor breathing
    (
        SignalType.AUX,
        r"sat|oxygen|saturation|temp(erat\w*)?|tmp|acc\w*|gyr\w*|magnet\w*|^activity"
        r"|light|battery|(body)?pos(ition)?|^body$|steps",
    ),
    (SignalType.ABP, r"[ai]?bp|art|arterial|aobp|blood pressure"),
    (SignalType.PPG, r"pulse|^cardiac$|ir|red|green|infrared"),
    (
        SignalType.RESP,
        r"resp\w*|rsp|breath\w*|capno\w*|airflow|flow|thor\w*|tho|chest|abd\w*|nasal|oronasal"
        r"|cannula|therm(istor)?|ribcage|atmung|pzt|rip",
    ),
)
_PATTERNS = [
    (signal_type, re.compile(rf"(?<![^\W\d_])({words})(?![^\W\d_])"))
    for signal_type, words in _WORDS
]
_OTHER_LEAD = re.compile(r"v[1-9]?r?|cm\d|cc\d|cs\d\d")
_EYE_DERIVATION = re.compile(r"e[12][-:_ /]?([am][12]|fpz|e[12])")
_ELECTRODE = r"(fp|af|fc|ft|cp|tp|po|[fctpo])(z|10|[1-9])"
_SCALP_DERIVATION = re.compile(rf"{_ELECTRODE}\.*([-:_ /]?({_ELECTRODE}|[am][12]))?([-:_ ]\w+)?")
_UNITS_OF_RATES = ("bpm", "1/min", "/min", "pm")
_SLOWEST_PULSE_WAVE_HZ = 10


@lru_cache(maxsize=4096)
def guess_type(
    name: str | None, unit: str | None = None, rate: float | None = None
) -> SignalType | None:
    """Return the type that a channel's `name`, `unit` and `rate` in Hz suggest, if any.

    >>> [guess_type(name).value for name in ("MLII", "PLETH", "EEG Fpz-Cz", "SpO2")]
    ['ecg', 'ppg', 'eeg', 'aux']
    >>> guess_type("Pulse", "bpm").value
    'aux'
    """
    text = (name or "").strip().lower()
    is_pulse_rate = text == "pulse" and rate is not None and rate < _SLOWEST_PULSE_WAVE_HZ
    if is_pulse_rate or (unit or "").strip().lower() in _UNITS_OF_RATES:
        return SignalType.AUX
    if standard_lead(text) or _OTHER_LEAD.fullmatch(text):
        return SignalType.ECG
    if text == "co2":
        return SignalType.RESP
    if _EYE_DERIVATION.fullmatch(text):
        return SignalType.EOG
    for signal_type, pattern in _PATTERNS:
        if pattern.search(text):
            return signal_type
    return SignalType.EEG if _SCALP_DERIVATION.fullmatch(text) else None
