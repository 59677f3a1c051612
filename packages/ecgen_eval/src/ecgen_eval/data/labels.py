"""Class labels for a dataset, from a table."""

import ast
import os
from pathlib import Path

import numpy as np
import pandas as pd

from biocore.errors import InputError
from biocore.io.formats import FORMATS
from biocore.io.lists import read_list
from ecgen_eval.data.dataset import ECGDataset

_NAME_COLUMNS = ("record", "file", "filename", "file_name", "name", "filename_hr", "filename_lr")


def load_labels(
    path: str | os.PathLike[str], dataset: ECGDataset, column: str | None = None
) -> np.ndarray:
    """Return each recording's class, or "" where it has none.

    Rows are matched by a `record` or `file` column, or else taken in order. `column` is `label` by default; for
    PTB-XL's `ptbxl_database.csv` the default is the likeliest diagnostic superclass.
    """
    path = Path(path)
    if column is None and path.name.lower() == "ptbxl_database.csv":
        table = read_list(path, ["scp_codes"])
        labels = _superclasses(table.scp_codes, path.with_name("scp_statements.csv"))
    else:
        table = read_list(path, [column or "label"])
        labels = table[(column or "label").lower().replace(" ", "_").replace("-", "_")]
    wanted, keys = (
        [_bare(name) for name in dataset.file_names],
        [key for key in _NAME_COLUMNS if key in table],
    )
    for key in keys:
        names = table[key].map(_bare)
        if names.isin(wanted).any():
            if (clash := labels.groupby(names).nunique().loc[lambda counts: counts > 1]).size:
                raise InputError(f"{path}: {clash.index[0]!r} has more than one label")
            return labels.groupby(names).first().reindex(wanted, fill_value="").to_numpy(str)
    if keys or len(table) != dataset.n_samples:
        problem = (
            f"its {keys[0]} column names none of"
            if keys
            else f"it has no record column, and {len(table)} rows for"
        )
        raise InputError(f"{path}: {problem} the {dataset.n_samples} recordings of {dataset.label}")
    return labels.to_numpy(str)


def _bare(name: str) -> str:
    """A record's name without its folder and file type."""
    path = Path(name.replace("\\", "/"))
    return path.stem if path.suffix.lower() in (*FORMATS, ".dat") else path.name


def _superclasses(codes: pd.Series, statements_path: Path) -> pd.Series:
    statements = read_list(statements_path, ["diagnostic_class"])
    superclass = dict(zip(statements.iloc[:, 0], statements.diagnostic_class, strict=True))

    def likeliest(text: str) -> str:
        try:
            ranked = sorted(ast.literal_eval(text).items(), key=lambda item: -item[1])
        except (SyntaxError, AttributeError, TypeError) as error:
            raise InputError(
                f"scp_codes {text[:40]!r} is not a PTB-XL list of statements"
            ) from error
        return next((superclass[code] for code, _ in ranked if superclass.get(code)), "")

    return codes.map(likeliest)
