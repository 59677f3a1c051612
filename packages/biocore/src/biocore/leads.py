"""The standard ECG leads: their spellings and how the limb leads depend on each other."""

import re
from functools import lru_cache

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
    prefix + lead.lower(): lead for prefix in ("d", "ml", "l") for lead in ("I", "II", "III")
}
_WORDS_FOR_LEAD = (
    "lead|ableitung|d[eé]rivation|derivaci[oó]n|derivazione|deriva[cç][aã]o|afleiding|a[vf]ledning"
    "|kytkentä|odprowadzenie|отведение|导联|導聯|導程|リード|誘導|유도|리드"
)
_DECORATION = re.compile(rf"\(.*\)|(mdc|ecg|ekg|{_WORDS_FOR_LEAD})-?|[\s_.:]")


@lru_cache(maxsize=4096)
def standard_lead(name: str) -> str | None:
    """Return the standard spelling of a lead's `name`, or `None` if it is no standard lead.

    >>> [standard_lead(name) for name in ("MLII", "Lead III", "ECG AVR", "PLETH")]
    ['II', 'III', 'aVR', None]
    """
    return _SPELLINGS.get(_DECORATION.sub("", name.lower()))
