"""Clock times such as `13:05:59.25` or `[5:59,250]`. A regular expression would take longer than the read."""

import numpy as np
import pandas as pd

from biocore.compiled import kernel


def to_seconds(stamps: pd.Series) -> np.ndarray:
    """Return the seconds that each [hours:]minutes:seconds stands for, or NaN."""
    text = stamps.to_numpy(object).astype("U32")
    return _parse(text.view(np.uint32).reshape(len(text), -1))


@kernel
def _parse(characters: np.ndarray) -> np.ndarray:
    seconds = np.full(len(characters), np.nan)
    for row in range(len(characters)):
        whole, part, divisor, colons, digits = 0.0, 0.0, 0.0, 0, 0
        for code in characters[row]:
            if 48 <= code <= 57:
                part, divisor, digits = 10 * part + (code - 48), 10 * divisor, digits + 1
            elif code == 58 and digits and not divisor:  # a colon
                whole, part, colons, digits = 60 * (whole + part), 0.0, colons + 1, 0
            elif (code == 44 or code == 46) and digits and not divisor:  # either decimal mark
                divisor = 1.0
            elif digits or colons or not code:
                break
        if 1 <= colons <= 2 and digits:
            seconds[row] = whole + part / max(divisor, 1.0)
    return seconds
