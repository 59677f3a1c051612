"""Delimited text. pandas parses the rows once the layout is known."""

import gzip
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import compress, islice
from pathlib import Path
from typing import Any

import pandas as pd

from biocore.errors import InputError
from biocore.io.clock import BadRowError
from biocore.io.contents import Contents, ReadOptions
from biocore.io.limits import check_expansion
from biocore.io.table import read_table
from biocore.io.text.devices import find_convention
from biocore.io.text.dialect import MISSING
from biocore.io.text.layout import Layout, find_layout
from biocore.parallel import thread_map

_LONGEST_LINE = 1 << 16
_HEAD_LINES = 600
_CHARACTERS_PER_BLOCK = 1 << 21


def open_file(path: Path, options: ReadOptions) -> Contents:
    """Describe a text table, which may be gzipped."""
    lines = _head(path)
    layout = find_layout(lines, find_convention(lines, path), options.decimal)
    try:
        return read_table(_chunks(path, layout), layout.heading, options, padded=True)
    except BadRowError as error:
        number, _ = next(islice(_numbered_rows(path, layout), error.row, None))
        raise InputError(f"line {number}: {error.fault}") from None


class _BoundedGzip(gzip.GzipFile):
    """Stops a file that expands without end."""

    def read1(self, size: int = -1) -> bytes:
        check_expansion(self.tell(), self.fileobj.tell())  # type: ignore[union-attr]
        return super().read1(size)

    def read(self, size: int | None = -1) -> bytes:
        check_expansion(self.tell(), self.fileobj.tell())  # type: ignore[union-attr]
        return super().read(size)


class _Text(io.TextIOWrapper):
    """Phones in some languages, and word processors, write a true minus sign."""

    def read(self, size: int | None = -1) -> str:
        return super().read(size).replace("\N{MINUS SIGN}", "-")

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        return super().readline(size).replace("\N{MINUS SIGN}", "-")


@contextmanager
def _open(path: Path) -> Iterator[io.TextIOWrapper]:
    stream: Any = _BoundedGzip(path) if path.suffix.lower() == ".gz" else path.open("rb")
    with _Text(stream, encoding="utf-8-sig", errors="replace") as text:
        yield text


def _head(path: Path) -> list[str]:
    lines: list[str] = []
    with _open(path) as file:
        while len(lines) < _HEAD_LINES and (line := file.readline(_LONGEST_LINE)):
            if "\0" in line:
                raise InputError("it is not UTF-8 text; save it as CSV UTF-8")
            if len(line) == _LONGEST_LINE:
                raise InputError(
                    f"line {len(lines) + 1} is too long: a table has a row per sample, a column per channel"
                )
            lines.append(line.removesuffix("\n"))
    if not any(line.strip() for line in lines):
        raise InputError("it is empty")
    return lines


def _chunks(path: Path, layout: Layout) -> Iterator[pd.DataFrame]:
    """Parse blocks of whole lines on all cores."""
    with _open(path) as file:
        for _ in range(layout.first_line):
            file.readline()
        try:
            yield from thread_map(partial(_parse, layout), _blocks(file))
        except pd.errors.ParserError:
            raise InputError(_first_fault(path, layout)) from None


def _blocks(file: io.TextIOWrapper) -> Iterator[bytes]:
    while text := file.read(_CHARACTERS_PER_BLOCK):
        if len(rest := file.readline(_LONGEST_LINE)) == _LONGEST_LINE:
            raise InputError(f"a line is past the limit of {_LONGEST_LINE} characters")
        yield (text + rest).encode()


def _parse(layout: Layout, block: bytes) -> pd.DataFrame:
    width, dialect = len(layout.numeric), layout.dialect
    first_line = block[: block.find(b"\n") + 1].decode().strip(" \n")
    chunk = pd.read_csv(
        io.BytesIO(block),
        sep=dialect.separator,
        decimal=dialect.decimal,
        quotechar=dialect.quote,
        header=None,
        # pandas would silently cut a first row that is too long.
        names=range(max(width + layout.spare_columns, len(re.split(dialect.pattern, first_line)))),
        index_col=False,
        # Making a string of every cell would take longer than all the rest.
        dtype={
            i: f"S{layout.text_width}"
            for i, is_numeric in enumerate(layout.numeric)
            if not is_numeric
        },
        na_values=MISSING,
        keep_default_na=False,
        skipinitialspace=b" " in block,  # it costs half as much again
        skip_blank_lines=not layout.blank_is_missing,
        comment=layout.comment,
        low_memory=False,
    )
    has_text = any(dtype.kind not in "fiu" for dtype in compress(chunk.dtypes, layout.numeric))
    if len(chunk) and (
        has_text or (chunk.shape[1] > width and chunk.iloc[:, width:].notna().any(axis=None))
    ):
        raise pd.errors.ParserError("a cell is not a number")
    return chunk


def _numbered_rows(path: Path, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and cells. It is slow, and only used to say where a fault is."""
    with _open(path) as file:
        for number, line in islice(enumerate(file, 1), layout.first_line, None):
            cells = layout.dialect.split(
                line.partition(layout.comment)[0] if layout.comment else line.rstrip("\n")
            )
            if cells or layout.blank_is_missing:
                yield number, cells


def _first_fault(path: Path, layout: Layout) -> str:
    for number, cells in _numbered_rows(path, layout):
        if len(cells) > len(layout.numeric):
            return f"line {number}: it has {len(cells)} cells, but the table has {len(layout.numeric)} columns"
        for cell, is_numeric in zip(cells, layout.numeric, strict=False):
            if is_numeric and cell not in MISSING and not layout.dialect.is_number(cell):
                return f"line {number}: {cell[:40]!r} is not a number"
    return "its rows do not form a table of numbers; look for a quote that is never closed"
