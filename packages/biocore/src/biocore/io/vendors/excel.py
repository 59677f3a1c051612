"""An Excel workbook, through openpyxl. A sheet is read by the same rules as a text table."""

import csv
import io
import zipfile
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from biocore.errors import InputError, NoWaveformError, require
from biocore.io.contents import Contents, ReadOptions
from biocore.io.limits import check_archive, check_expansion
from biocore.io.text.reader import open_text
from biocore.io.text.source import TextSource
from biocore.io.vendors.notes import library_notes

_MOST_ROWS_OF_NOTES = 50


def open_file(path: Path, options: ReadOptions) -> Contents:
    """Describe the sheet that `options.key` names, or else the one that holds a waveform."""
    openpyxl = require("openpyxl", "reading Excel")
    with zipfile.ZipFile(path) as archive:
        check_archive(archive, path)
    # Its remarks are about styles and other features that it leaves out.
    with (
        library_notes("openpyxl"),
        path.open("rb") as file,
        closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as workbook,
    ):
        sheets = [sheet for sheet in workbook.worksheets if options.key in (None, sheet.title)]
        if not sheets:
            names = ", ".join(workbook.sheetnames)
            raise InputError(f"it has no sheet {options.key!r}; it has {names}")
        texts = {sheet.title: _as_text(sheet, path) for sheet in sheets}

    long_texts = {
        title: text for title, text in texts.items() if text.count("\n") > _MOST_ROWS_OF_NOTES
    }
    tables = {}
    for title, text in (long_texts or texts).items():
        with suppress(NoWaveformError):
            if text.strip():
                tables[title] = open_text(TextSource.from_text(path, text), options)
    if len(tables) > 1:
        raise InputError(
            f"it has several sheets of numbers ({', '.join(tables)}); choose one with key= (--key)"
        )
    if not tables:
        raise NoWaveformError("it holds no waveform on any sheet")
    return tables.popitem()[1]


def _as_text(sheet: Any, path: Path) -> str:
    """A line for each row, so that a message's line number is the row's."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=";", lineterminator="\n")
    size = path.stat().st_size
    sheet.reset_dimensions()  # some programs state them wrongly
    width = 0
    for row in sheet.iter_rows(values_only=True):
        width = max(width, len(row))
        cells = [" ".join(cell.split()) if isinstance(cell, str) else cell for cell in row]
        writer.writerow(cells + [None] * (width - len(row)))
        check_expansion(text.tell(), size)
    return text.getvalue()
