"""What a channel's name says about its type."""

import re
from functools import lru_cache

from biocore.leads import standard_lead
from biocore.types import SignalType

_ELECTRODE = r"(fp|af|fc|ft|cp|tp|po|[fctpo])(z|10|[1-9])"
# Whole words, digits aside. The first match wins: "Resp rate" and "ECG HR" are numbers derived from a waveform.
_WORDS = {
    SignalType.GENERIC: "e[om]g|loc|roc|chin|leg|eda|gsr|a?bp|art|pap|cvp|icp|s[ap]o|temp\\w*|acc\\w*|gyr\\w*"
    "|marker|event|status|trigger|ambient|rate|bpm|hr|etco|battery|position|snore|perfusion",
    SignalType.ECG: "e[ck]g|ml(i{1,3})|mcl|electrocardiogram",
    SignalType.PPG: "ppg|pleth\\w*|bvp|pulse|cardiac|ir|red|green|infrared",
    SignalType.RESP: "resp\\w*|rsp|breath\\w*|capno\\w*|airflow|flow|thor\\w*|chest|abd\\w*|nasal|atmung|pzt|rip",
    SignalType.EEG: "eeg",
}
_PATTERNS = {
    kind: re.compile(rf"(?<![^\W\d_])({words})(?![^\W\d_])") for kind, words in _WORDS.items()
}


@lru_cache(maxsize=4096)
def guess_type(name: str | None) -> SignalType | None:
    """Return the type that a name such as `MLII`, `PLETH` or `EEG Fpz-Cz` suggests, or `None` if it suggests none."""
    text = (name or "").strip().lower()
    if standard_lead(text) or re.fullmatch(r"v[1-9]?r?|cm\d|cc\d|cs\d\d", text):
        return SignalType.ECG
    if text == "co2":
        return SignalType.RESP
    for kind, pattern in _PATTERNS.items():
        if pattern.search(text):
            return kind
    return (
        SignalType.EEG
        if re.fullmatch(rf"{_ELECTRODE}\.*([-:_ /]?({_ELECTRODE}|[am][12])|[-:_ ]\w+)?", text)
        else None
    )
