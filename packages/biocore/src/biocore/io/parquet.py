"""Parquet tables, with the same columns as a text table."""

from pathlib import Path

from biocore.errors import require
from biocore.io.contents import Contents, ReadOptions
from biocore.io.limits import check_expansion
from biocore.io.table import Heading, read_table, split_unit

_ROWS_PER_CHUNK = 1 << 17


def open_file(path: Path, options: ReadOptions) -> Contents:
    """Describe a Parquet table."""
    with require("pyarrow.parquet", "reading Parquet").ParquetFile(path) as file:
        check_expansion(file.metadata.num_rows * file.metadata.num_columns, path.stat().st_size)
        labels = [
            "" if name.startswith("__index_level_") else name for name in file.schema_arrow.names
        ]
        names, units = zip(*map(split_unit, labels), strict=True)
        chunks = (
            batch.to_pandas(ignore_metadata=True) for batch in file.iter_batches(_ROWS_PER_CHUNK)
        )
        return read_table(chunks, Heading(names, units), options)
