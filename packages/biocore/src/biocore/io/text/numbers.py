"""Rows of nothing but plain numbers, which is what nearly all long text files hold.

pandas alone takes 0.4 s of CPU time for two million such rows, before the clock is looked at; this
takes a third of that. Any block with something else in it is left to pandas.
"""

import numpy as np

from biocore.compiled import kernel
from biocore.io.text.dialect import SPACES, Dialect

_ZERO, _NINE, _PLUS, _MINUS, _SPACE, _TAB, _RETURN, _NEWLINE = b"09+- \t\r\n"
_LOWER_E, _UPPER_E = b"eE"
_POWERS_OF_TEN = np.array([float(10**power) for power in range(300)])
_MOST_DIGITS = 10**17  # one more still fits into 64 bits
_LARGEST_EXACT_INTEGER = 2**53
_FAILED = -1


def parse_numbers(block: bytes, dialect: Dialect, width: int) -> np.ndarray | None:
    """Return (columns, rows), with NaN for empty cells, or `None` unless all else is numbers."""
    text = np.frombuffer(block if block.endswith(b"\n") else block + b"\n", np.uint8)
    values = np.empty((width, np.count_nonzero(text == _NEWLINE)))
    separator = _SPACE if dialect.separator == SPACES else ord(dialect.separator)
    is_read = separator != ord(dialect.decimal) and _parse_rows(
        text, separator, ord(dialect.decimal), values
    )
    return values if is_read else None


@kernel
def _parse_rows(text: np.ndarray, separator: int, decimal: int, values: np.ndarray) -> bool:
    width, n_rows = values.shape
    at = 0
    for row in range(n_rows):
        if text[at] == _NEWLINE or text[at] == _RETURN:  # an empty line
            return False
        column = 0
        while text[at] != _NEWLINE:
            while text[at] == _SPACE or (text[at] == _TAB and separator == _SPACE):
                at += 1
            value, at = _parse_cell(text, at, decimal)
            if at == _FAILED or (column >= width and not np.isnan(value)):
                return False
            if column < width:
                values[column, row] = value
            column += 1
            is_separator = text[at] == separator or (text[at] == _TAB and separator == _SPACE)
            if is_separator or (text[at] == _RETURN and text[at + 1] == _NEWLINE):
                at += 1
            elif text[at] != _NEWLINE:
                return False
        if column == 1 and np.isnan(values[0, row]):  # a line of spaces
            return False
        for unfilled in range(column, width):
            values[unfilled, row] = np.nan
        at += 1
    return True


@kernel
def _parse_cell(text: np.ndarray, start: int, decimal: int) -> tuple[float, int]:
    """The number at `start`, or NaN if there is none, and where it ends."""
    sign = -1.0 if text[start] == _MINUS else 1.0
    at = start + (text[start] == _MINUS or text[start] == _PLUS)
    digits = 0
    n_digits = 0
    exponent = 0
    in_fraction = False
    while True:
        if _ZERO <= text[at] <= _NINE:
            n_digits += 1
            if digits < _MOST_DIGITS:
                digits = 10 * digits + (text[at] - _ZERO)
                exponent -= in_fraction
        elif text[at] == decimal and not in_fraction:
            in_fraction = True
            if digits >= _MOST_DIGITS:
                return np.nan, _FAILED
        else:
            break
        at += 1
    if not n_digits:
        return np.nan, start if at == start else _FAILED
    if digits > _LARGEST_EXACT_INTEGER and not in_fraction:  # such as a stamp in ns
        return np.nan, _FAILED

    if text[at] == _LOWER_E or text[at] == _UPPER_E:
        power_sign = -1 if text[at + 1] == _MINUS else 1
        at += 1 + (text[at + 1] == _MINUS or text[at + 1] == _PLUS)
        if not _ZERO <= text[at] <= _NINE:
            return np.nan, _FAILED
        power = 0
        while _ZERO <= text[at] <= _NINE and power < 1000:
            power = 10 * power + (text[at] - _ZERO)
            at += 1
        exponent += power_sign * power
    if abs(exponent) >= len(_POWERS_OF_TEN):
        return np.nan, _FAILED
    scale = _POWERS_OF_TEN[abs(exponent)]
    return sign * (digits / scale if exponent < 0 else digits * scale), at
