"""Parsing a table's rows once its layout is known, and saying where they are at fault."""

import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd

from biocore.errors import InputError
from biocore.io.table import Chunk
from biocore.io.text.dialect import MISSING
from biocore.io.text.layout import Layout
from biocore.io.text.source import LONGEST_LINE, TextSource, decode
from biocore.parallel import thread_map


class _NotATableError(Exception):
    """Some row of a block does not fit the layout."""


def read_chunks(source: TextSource, layout: Layout) -> Iterator[Chunk]:
    """Parse blocks of whole lines on all cores."""
    try:
        yield from thread_map(partial(_parse, layout), source.blocks(layout.first_line))
    except _NotATableError:
        raise InputError(_first_fault(source, layout)) from None


def line_of_row(source: TextSource, layout: Layout, row: int) -> int:
    """Return the line number of a `row` that is counted from 0."""
    has_cells = (number for number, cells in _numbered_rows(source, layout) if cells)
    return next(islice(has_cells, row, None))


def _parse(layout: Layout, block: bytes) -> Chunk:
    if not block.isascii():
        block = decode(block).encode()
    width = len(layout.numeric)
    dialect = layout.dialect
    first_line = decode(re.split(rb"[\r\n]", block[:LONGEST_LINE], maxsplit=1)[0]).strip(" ")
    # pandas would silently cut a first row that is too long.
    n_cells = max(width + layout.spare_columns, len(re.split(dialect.pattern, first_line)))
    text_columns = [i for i in range(width) if not layout.numeric[i]]
    try:
        frame = pd.read_csv(
            io.BytesIO(block),
            sep=dialect.separator,
            decimal=dialect.decimal,
            quotechar=dialect.quote,
            header=None,
            names=range(n_cells),
            index_col=False,
            # Bytes, because making a string of every cell would take longer than all the rest.
            dtype=dict.fromkeys(text_columns, f"S{layout.text_width}"),
            na_values=MISSING,
            keep_default_na=False,
            skipinitialspace=b" " in block,  # it costs half as much again
            skip_blank_lines=not layout.blank_is_missing,
            comment=layout.comment,
            low_memory=False,
        )
    except pd.errors.ParserError:
        raise _NotATableError from None
    if not len(frame):
        return []
    columns = [column.to_numpy() for _, column in frame.items()]
    for i in text_columns:
        columns[i] = np.asarray(columns[i], "S")
    has_text = any(columns[i].dtype.kind not in "fiu" for i in range(width) if layout.numeric[i])
    if has_text or not all(pd.isna(spare).all() for spare in columns[width:]):
        raise _NotATableError
    return columns[:width]


def _numbered_rows(source: TextSource, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and cells. It is slow, and only used to say where a fault is."""
    lines = (line for block in source.blocks(layout.first_line) for line in block.splitlines())
    for number, line in enumerate(map(decode, lines), layout.first_line + 1):
        row = line.partition(layout.comment)[0] if layout.comment else line
        yield number, layout.dialect.split(row)


def _first_fault(source: TextSource, layout: Layout) -> str:
    width = len(layout.numeric)
    for number, cells in _numbered_rows(source, layout):
        if len(cells) > width:
            return f"line {number}: it has {len(cells)} cells, but the table has {width} columns"
        for cell, is_numeric in zip(cells, layout.numeric, strict=False):
            if is_numeric and cell not in MISSING and not layout.dialect.is_number(cell):
                return f"line {number}: {cell[:40]!r} is not a number"
    return "its rows do not form a table of numbers; look for a quote that is never closed"
