"""Writing results: files appear whole or not at all, and users' text stays text."""

import glob
import os
import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import pandas as pd

from biocore.errors import InputError, require

TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".json")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_ROWS_PER_GROUP = 20_000  # Parquet keeps a footer entry in memory for each group and column


def check_output(path: Path, suffixes: tuple[str, ...]) -> str:
    """Return an output's suffix in lower case; raise, before any work is done, if it cannot be written."""
    if (suffix := path.suffix.lower()) not in suffixes:
        raise InputError(f"{path}: the output must end in one of {', '.join(suffixes)}")
    if path.is_dir():
        raise InputError(f"{path}: the output is a folder")
    if suffix == ".parquet":
        require("pyarrow", "writing Parquet")
    return suffix


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` if the block succeeds. Missing folders are created."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(4)}.{path.name[-100:]}")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):
            raise OSError(error.errno, os.strerror(error.errno), str(path)) from error
        raise
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(path: Path) -> None:
    """Delete what a killed `whole_file(path)` left behind."""
    for draft in path.parent.glob(f".{'[0-9a-f]' * 8}.{glob.escape(path.name[-100:])}"):
        draft.unlink(missing_ok=True)


def write_table(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a table as CSV, TSV, Parquet or JSON records, by the suffix."""
    with table_writer(Path(path)) as write:
        write(table)


@contextmanager
def table_writer(path: Path) -> Iterator[Callable[[pd.DataFrame], None]]:
    """Yield a function that appends rows to one table, so that the table need not fit in memory."""
    suffix = check_output(path, TABLE_SUFFIXES)
    with whole_file(path) as draft, ExitStack() as stack:
        if suffix == ".parquet":
            yield stack.enter_context(_parquet_writer(stack.enter_context(draft.open("wb"))))
            return
        file = stack.enter_context(draft.open("w", encoding="utf-8", errors="replace", newline=""))
        yield (
            stack.enter_context(_json_writer(file))
            if suffix == ".json"
            else csv_writer(file, "\t" if suffix == ".tsv" else ",")
        )


def csv_writer(file: IO[str], separator: str = ",") -> Callable[[pd.DataFrame], None]:
    """Return a function that appends rows; text that a spreadsheet would run as a formula gets a leading apostrophe."""
    is_first = True

    def write(table: pd.DataFrame) -> None:
        nonlocal is_first
        table = table.rename(columns=_as_text)
        for name, dtype in table.dtypes.items():
            if dtype.kind == "O" and any(
                _as_text(value) is not value for value in table[name].unique()
            ):
                table[name] = table[name].astype(object).map(_as_text)
        table.to_csv(file, sep=separator, index=False, header=is_first, lineterminator="\n")
        is_first = False

    return write


def _as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


@contextmanager
def _json_writer(file: IO[str]) -> Iterator[Callable[[pd.DataFrame], None]]:
    before = "["

    def write(table: pd.DataFrame) -> None:
        nonlocal before
        if len(table):
            file.write(
                before
                + table.to_json(orient="records", date_format="iso", double_precision=15)[1:-1]
            )
            before = ",\n"

    yield write
    file.write("[]\n" if before == "[" else "]\n")


@contextmanager
def _parquet_writer(file: IO[bytes]) -> Iterator[Callable[[pd.DataFrame], None]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    waiting: list[pa.Table] = []
    writer: Any = None

    def flush() -> None:
        writer.write_table(pa.concat_tables(waiting))
        waiting.clear()

    def write(table: pd.DataFrame) -> None:
        nonlocal writer
        if writer is None:
            types = [
                pa.string() if dtype.kind == "O" else pa.from_numpy_dtype(dtype)
                for dtype in table.dtypes
            ]
            writer = stack.enter_context(
                pq.ParquetWriter(file, pa.schema(zip(table.columns, types, strict=True)))
            )
        columns = [
            pa.array(table[field.name], from_pandas=True).cast(field.type)
            for field in writer.schema
        ]
        waiting.append(pa.table(columns, schema=writer.schema))
        if sum(map(len, waiting)) >= _ROWS_PER_GROUP:
            flush()

    with ExitStack() as stack:
        yield write
        if waiting:
            flush()
