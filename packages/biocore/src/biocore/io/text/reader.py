"""Delimited text."""

from pathlib import Path

from biocore.errors import InputError
from biocore.io.contents import Contents, ReadOptions
from biocore.io.steps import BadRowError
from biocore.io.table import read_table
from biocore.io.text.devices import find_convention
from biocore.io.text.layout import find_layout
from biocore.io.text.rows import line_of_row, read_chunks
from biocore.io.text.source import TextSource
from biocore.io.text.transposing import has_row_per_channel, transposed


def open_file(path: Path, options: ReadOptions) -> Contents:
    """Describe a text table, which may be gzipped."""
    return open_text(TextSource.from_file(path), options)


def open_text(source: TextSource, options: ReadOptions) -> Contents:
    """Describe a text table from a file, an archive or a spreadsheet."""
    lines = source.head()
    if has_row_per_channel(lines, options.channel_axis):
        source = transposed(source, lines, options.decimal)
        lines = source.head()
    layout = find_layout(lines, find_convention(lines, source.path), options.decimal)
    try:
        contents = read_table(read_chunks(source, layout), layout.heading, padded=True)
    except BadRowError as error:
        raise InputError(f"line {line_of_row(source, layout, error.row)}: {error.fault}") from None
    for channel in contents.channels:
        if "\N{REPLACEMENT CHARACTER}" in f"{channel.name}{channel.unit}":
            raise InputError("its header is not UTF-8 text; save it as CSV UTF-8")
    return contents
