"""Class labels for a dataset, from a table or an array file."""

import ast
import os
from pathlib import Path

import numpy as np
import pandas as pd

from biocore.errors import InputError
from biocore.io.contents import refusing
from biocore.io.formats import FORMATS
from biocore.io.lists import read_list
from ecgen_eval.data.dataset import ECGDataset

_NAME_COLUMNS = ("record", "file", "filename", "file_name", "name", "filename_hr", "filename_lr")
_TRUTH = {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False, "": False}


def load_labels(
    path: str | os.PathLike[str],
    dataset: ECGDataset,
    column: str | list[str] | None = None,
    *,
    max_samples: int | None = None,
) -> np.ndarray | pd.DataFrame:
    r"""Return each recording's class, or "" where it has none.

    Args:
        path: A table, whose rows are matched by a `record` or `file` column, or else taken in
            order. Or a `.npy` array of (N,) classes or (N, classes) zeros and ones.
        dataset: The recordings.
        column: By default `label`; for PTB-XL's `ptbxl_database.csv`, the likeliest diagnostic
            superclass. A list of columns of zeros and ones gives a DataFrame of multi-hot labels.
        max_samples: As given to the loader, if the dataset holds only the first recordings.

    >>> _ = Path("labels.csv").write_text("record,label\nb,AF\nc,af\n")
    >>> dataset = ECGDataset(np.zeros((3, 1, 100)), ["II"], 100, file_names=["a", "b", "c"])
    >>> load_labels("labels.csv", dataset).tolist()
    ['', 'AF', 'AF']
    """
    path = Path(path)
    if path.suffix.lower() == ".npy":
        return load_rows(path, dataset, max_samples)
    if isinstance(column, list):
        table = read_list(path, column)
        flags = {
            name: _as_flags(_per_recording(_column(table, name), table, dataset, path, max_samples))
            for name in column
        }
        return pd.DataFrame(flags)
    if column is None and path.name.lower() == "ptbxl_database.csv":
        table = read_list(path, ["scp_codes"])
        labels = _superclasses(table.scp_codes, statements_of(path))
    else:
        table = read_list(path, [column or "label"])
        typed = _column(table, column or "label")
        labels = typed.groupby(typed.str.casefold()).transform("first")  # one spelling of each
    return _per_recording(labels, table, dataset, path, max_samples)


def load_rows(path: Path, dataset: ECGDataset, max_samples: int | None = None) -> np.ndarray:
    """Return a `.npy` array that has a row for each recording, such as labels or embeddings."""
    with refusing(path), path.open("rb") as file:
        rows = np.atleast_1d(np.lib.format.read_array(file, allow_pickle=False))[:max_samples]
    if len(rows) != dataset.n_samples:
        raise InputError(f"{path}: it has {len(rows)} rows for {_recordings_of(dataset)}")
    return rows


def statements_of(database: Path) -> Path:
    """Return the table that is read along with PTB-XL's `ptbxl_database.csv`."""
    return database.with_name("scp_statements.csv")


def _column(table: pd.DataFrame, name: str) -> pd.Series:
    return table[name.strip().lower().replace(" ", "_").replace("-", "_")]


def _as_flags(cells: np.ndarray) -> list[bool]:
    texts = [cell.lower() for cell in cells.tolist()]
    for text in texts:
        if text not in _TRUTH:
            raise InputError(f"multi-hot labels must be 0 or 1; got {text!r}")
    return [_TRUTH[text] for text in texts]


def _per_recording(
    labels: pd.Series, table: pd.DataFrame, dataset: ECGDataset, path: Path, most: int | None
) -> np.ndarray:
    name_columns = [column for column in _NAME_COLUMNS if column in table]
    if not name_columns:
        if len(labels[:most]) != dataset.n_samples:
            problem = f"it has no record column, and {len(table)} rows"
            raise InputError(f"{path}: {problem} for {_recordings_of(dataset)}")
        return labels.to_numpy(str)[:most]
    wanted = [_bare_name(dataset.record_name(k)) for k in range(dataset.n_samples)]
    for column in name_columns:
        names = table[column].map(_bare_name)
        if names.isin(wanted).any():
            by_name = labels.groupby(names)
            counts = by_name.nunique()
            if counts.max() > 1:
                raise InputError(f"{path}: {counts.idxmax()!r} has more than one label")
            return by_name.first().reindex(wanted, fill_value="").to_numpy(str)
    problem = f"its {name_columns[0]} column names none of"
    raise InputError(f"{path}: {problem} {_recordings_of(dataset)}, such as {wanted[0]!r}")


def _recordings_of(dataset: ECGDataset) -> str:
    return f"the {dataset.n_samples} recordings of {dataset.label}"


def _bare_name(name: str) -> str:
    """A record's name without its folder and file type."""
    path = Path(name.replace("\\", "/"))
    return path.stem if path.suffix.lower() in (*FORMATS, ".dat") else path.name


def _superclasses(codes: pd.Series, statements_path: Path) -> pd.Series:
    statements = read_list(statements_path, ["diagnostic_class"])
    superclass_of = statements.set_index(statements.columns[0]).diagnostic_class.to_dict()

    def likeliest(text: str) -> str:
        try:
            likelihoods = dict(ast.literal_eval(text))
            ranked = sorted(likelihoods, key=lambda code: -likelihoods[code])
        except (SyntaxError, ValueError, TypeError) as error:
            problem = f"scp_codes {text[:40]!r} is not a PTB-XL list of statements"
            raise InputError(problem) from error
        return next((superclass_of[code] for code in ranked if superclass_of.get(code)), "")

    return codes.map(likeliest)
