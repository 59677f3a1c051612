"""Tables written piece by piece, so that they need not fit in memory."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import pandas as pd

from biocore.output.files import TABLE_SUFFIXES, check_output, whole_file

type AppendRows = Callable[[pd.DataFrame], None]

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_ROWS_PER_GROUP = 20_000  # Parquet keeps a footer entry in memory for each group and column


def write_table(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a table. Text that a spreadsheet would run as a formula gets a leading apostrophe.

    Args:
        table: Its index is left out.
        path: A `.csv`, `.tsv`, `.parquet` or `.json` file.

    >>> write_table(pd.DataFrame({"lead": ["=II"], "qt_ms": [400]}), "qt.csv")
    >>> Path("qt.csv").read_text().split()
    ['lead,qt_ms', "'=II,400"]
    """
    with table_writer(Path(path)) as append:
        append(table)


@contextmanager
def table_writer(path: Path) -> Iterator[AppendRows]:
    """Yield a function that appends rows to one table, which appears when the block ends.

    Args:
        path: As for `write_table`. Every piece must have the same columns.

    >>> with table_writer(Path("qt.csv")) as append:
    ...     append(pd.DataFrame({"qt_ms": [400]}))
    ...     append(pd.DataFrame({"qt_ms": [380]}))
    >>> Path("qt.csv").read_text().split()
    ['qt_ms', '400', '380']
    """
    suffix = check_output(path, TABLE_SUFFIXES)
    with whole_file(path) as draft:
        if suffix == ".parquet":
            with draft.open("wb") as binary, _parquet_writer(binary) as append:
                yield append
            return
        with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as text:
            if suffix == ".json":
                with _json_writer(text) as append:
                    yield append
            else:
                yield _csv_writer(text, "\t" if suffix == ".tsv" else ",")


def _csv_writer(file: IO[str], separator: str) -> AppendRows:
    needs_header = True

    def append(table: pd.DataFrame) -> None:
        nonlocal needs_header
        table = table.rename(columns=_as_text)
        for name, dtype in table.dtypes.items():
            if dtype.kind == "O" and any(map(_is_formula, table[name].unique())):
                table[name] = table[name].astype(object).map(_as_text)
        table.to_csv(file, sep=separator, index=False, header=needs_header, lineterminator="\n")
        needs_header = False

    return append


def _is_formula(value: Any) -> bool:
    return isinstance(value, str) and bool(_FORMULA.match(value))


def _as_text(value: Any) -> Any:
    return f"'{value}" if _is_formula(value) else value


@contextmanager
def _json_writer(file: IO[str]) -> Iterator[AppendRows]:
    separator = ""

    def append(table: pd.DataFrame) -> None:
        nonlocal separator
        if len(table):
            records = table.to_json(orient="records", date_format="iso", double_precision=15)
            file.write(separator + records.removeprefix("[").removesuffix("]"))
            separator = ",\n"

    file.write("[")
    yield append
    file.write("]\n")


@contextmanager
def _parquet_writer(file: IO[bytes]) -> Iterator[AppendRows]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    waiting: list[pa.Table] = []
    writer: Any = None

    def flush() -> None:
        writer.write_table(pa.concat_tables(waiting))
        waiting.clear()

    def append(table: pd.DataFrame) -> None:
        nonlocal writer
        if writer is None:
            writer = stack.enter_context(pq.ParquetWriter(file, _parquet_schema(table)))
        columns = [
            pa.array(table[field.name], from_pandas=True).cast(field.type)
            for field in writer.schema
        ]
        waiting.append(pa.table(columns, schema=writer.schema))
        if sum(map(len, waiting)) >= _ROWS_PER_GROUP:
            flush()

    with ExitStack() as stack:
        yield append
        if waiting:
            flush()


def _parquet_schema(table: pd.DataFrame) -> Any:
    """Objects are text, even where the first piece holds nothing but `None`."""
    import pyarrow as pa

    return pa.schema(
        (name, pa.string() if column.dtype.kind == "O" else pa.array(column).type)
        for name, column in table.items()
    )
