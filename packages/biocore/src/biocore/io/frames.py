"""DataFrames, read by the same rules as a table in a text file."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
import pandas as pd

from biocore.errors import InputError
from biocore.io.columns import Cells, refuse_list_of_records, split_unit
from biocore.io.contents import Contents, ReadOptions
from biocore.io.limits import MOST_CHANNELS
from biocore.io.table import Chunk, Heading, read_table
from biocore.io.text.dialect import MISSING

_CELLS_TO_JUDGE = 200


def frame_contents(source: pd.DataFrame | pd.Series, options: ReadOptions) -> Contents:
    """Describe a DataFrame or Series. With `channel_axis=0`, its rows are the channels."""
    frame = source.to_frame() if isinstance(source, pd.Series) else source
    return read_frames([frame.T if options.channel_axis in (0, -2) else frame])


def read_frames(frames: Iterable[pd.DataFrame]) -> Contents:
    """Turn consecutive rows of one table into channels. An index of times is a time column."""
    frames = map(_with_times_as_column, frames)
    first = next(frames, pd.DataFrame())
    if first.shape[1] > MOST_CHANNELS:
        raise InputError(
            f"it has {first.shape[1]} columns, past the limit of {MOST_CHANNELS} channels; "
            "if each row is a channel, say so with channel_axis=0"
        )
    labels = [split_unit(label if isinstance(label, str) else "") for label in first.columns]
    heading = Heading([name for name, _ in labels], [unit for _, unit in labels])
    refuse_list_of_records(heading.names)
    holds_numbers = [_holds_numbers(column) for _, column in first.items()]

    def columns_of(frame: pd.DataFrame) -> Chunk:
        columns = (column for _, column in frame.items())
        return list(map(_cells, columns, holds_numbers, strict=True))

    return read_table(map(columns_of, chain([first], frames)), heading)


def _with_times_as_column(frame: pd.DataFrame) -> pd.DataFrame:
    index = frame.index
    if index.nlevels > 1:
        return frame.reset_index(allow_duplicates=True)
    if isinstance(index.name, str) or index.dtype.kind in "MmfO":
        name = index.name if isinstance(index.name, str) else "time"
        return frame.reset_index(names=name, allow_duplicates=True)
    return frame


def _holds_numbers(column: pd.Series) -> bool:
    """Numbers may also be stored as decimals, as categories or as text."""
    if column.dtype.kind != "O":
        return column.dtype.kind in "fiu"
    cells = _as_text(column.dropna().head(_CELLS_TO_JUDGE)).dropna()
    return 2 * _as_numbers(cells).count() >= len(cells)


def _cells(column: pd.Series, holds_numbers: bool) -> Cells:
    kind = column.dtype.kind
    if kind in "Mm":
        return pd.Index(
            column.tolist() if isinstance(column.dtype, pd.ArrowDtype) else column
        ).array
    if not holds_numbers:
        return np.strings.encode(_as_text(column).to_numpy("U64", na_value=""))
    if kind not in "fiu":
        text = _as_text(column)
        column = _as_numbers(text)
        unread = text[column.isna() & text.notna()]
        if len(unread):
            raise InputError(f"column {text.name!r}: {unread.iloc[0][:40]!r} is not a number")
    if column.dtype.kind in "iu" and not column.hasnans:
        return column.to_numpy(np.int64)  # ns stamps overflow a float's digits
    return column.to_numpy(np.float64, na_value=np.nan)


def _as_text(column: pd.Series) -> pd.Series:
    text = column.astype("str").str.strip()
    return text.mask(text.isin(MISSING))


def _as_numbers(text: pd.Series) -> pd.Series:
    return pd.to_numeric(text.str.replace(",", "."), errors="coerce")
