"""The standard ECG leads: their spellings and how the limb leads depend on each other."""

import re

STANDARD_LEADS = ("I", "II", "III", "aVR", "aVL", "aVF", "V1", "V2", "V3", "V4", "V5", "V6")
# Einthoven and Goldberger: each limb lead as a combination of leads I and II.
LIMB_LEADS = {
    "I": (1, 0),
    "II": (0, 1),
    "III": (-1, 1),
    "aVR": (-0.5, -0.5),
    "aVL": (1, -0.5),
    "aVF": (-0.5, 1),
}

_SPELLINGS = {lead.lower(): lead for lead in STANDARD_LEADS}
_SPELLINGS |= {
    prefix + lead.lower(): lead for prefix in ("d", "ml", "l") for lead in STANDARD_LEADS[:3]
}
_DECORATION = re.compile(
    r"\(.*\)|(mdc|ecg|ekg|lead|ableitung|d[eé]rivation|derivaci[oó]n)-?|[\s_.:]"
)


def standard_lead(name: str) -> str | None:
    """Return the standard name of a lead spelt like `ii`, `MLII`, `DII`, `Lead II` or `ECG AVR`; else `None`."""
    return _SPELLINGS.get(_DECORATION.sub("", name.lower()))
