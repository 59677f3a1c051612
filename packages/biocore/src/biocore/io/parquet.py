"""Parquet tables, with the same columns as a text table."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from biocore.errors import require
from biocore.io.contents import Contents, ReadOptions
from biocore.io.frames import read_frames
from biocore.io.limits import check_expansion

_ROWS_PER_CHUNK = 1 << 17


def open_file(path: Path, options: ReadOptions) -> Contents:
    """Describe a Parquet table."""
    with require("pyarrow.parquet", "reading Parquet").ParquetFile(path) as file:
        check_expansion(file.metadata.num_rows * file.metadata.num_columns, path.stat().st_size)
        return read_frames(_frames(file))


def _frames(file: Any) -> Iterator[pd.DataFrame]:
    """The rows, with the index that pandas wrote. Of a `RangeIndex` it stores only the ends."""
    indexes = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
    ranges = [index for index in indexes if isinstance(index, dict)]
    first_row = 0
    for batch in file.iter_batches(_ROWS_PER_CHUNK):
        frame = batch.to_pandas(ignore_metadata=bool(ranges))
        for stored in ranges:
            start = stored["start"] + first_row * stored["step"]
            stop = start + len(frame) * stored["step"]
            frame.index = pd.RangeIndex(start, stop, stored["step"], name=stored["name"])
        first_row += len(frame)
        yield frame
