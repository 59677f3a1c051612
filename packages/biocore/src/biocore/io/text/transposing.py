"""Tables with a row for each channel, turned into ones with a row for each sample."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import zip_longest

from biocore.errors import InputError
from biocore.io.limits import MOST_CHANNELS
from biocore.io.text.dialect import find_dialect
from biocore.io.text.source import LONGEST_LINE, TextSource, decode

_MOST_BYTES = 32 << 20  # every cell becomes a string
_MOST_USUAL_COLUMNS = 300
_CHARACTERS_TO_JUDGE = 2000
_NUMBER = re.compile(r"(?<![^\s,;|\"])[-+]?\d*\.?\d+(?:,\d+(?=[\s;|\"]))?")


def has_row_per_channel(lines: Sequence[str], channel_axis: int | None) -> bool:
    """Return whether the caller says so or, as with arrays, the rows are the longer axis."""
    longest = max(lines, key=len)
    if channel_axis not in (None, 0, 1, -1, -2):
        raise InputError(f"channel_axis must be 0 or 1; got {channel_axis}")
    if channel_axis is not None:
        return channel_axis % 2 == 0
    if len(longest) > LONGEST_LINE:
        return True
    return len(_NUMBER.findall(longest)) > max(_MOST_USUAL_COLUMNS, 4 * len(lines))


def transposed(source: TextSource, head: Sequence[str], decimal: str | None) -> TextSource:
    """Return the table turned over, under the short lines that were above it."""
    with source.open() as file:
        raw = file.read(_MOST_BYTES + 1)
    if len(raw) > _MOST_BYTES:
        raise InputError(
            f"a table with a row per channel is past the limit of {_MOST_BYTES >> 20} MB; "
            "save it with a column per channel"
        )
    longest = max(head, key=len)
    dialect = find_dialect([longest[:_CHARACTERS_TO_JUDGE]], decimal)
    lines = decode(raw).splitlines()
    rows = list(map(dialect.split, lines))
    width = max(map(len, rows))
    first = next(i for i, cells in enumerate(rows) if 4 * len(cells) > width)
    rows = [cells for cells in rows[first:] if cells]
    if len(rows) > MOST_CHANNELS:
        raise InputError(f"its {len(rows)} rows are past the limit of {MOST_CHANNELS} channels")

    table = io.StringIO()
    table.writelines(f"{line}\n" for line in lines[:first])
    writer = csv.writer(table, delimiter=";", lineterminator="\n")
    writer.writerows(zip_longest(*rows, fillvalue=""))
    return TextSource.from_text(source.path, table.getvalue())
