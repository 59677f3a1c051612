"""Writing WFDB annotation files."""

import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from biocore.errors import InputError
from biocore.output import whole_file

_RECORD_SUFFIXES = (".hea", ".dat", ".mat", ".edf", ".bdf")


def write_wfdb_annotations(
    path: Path,
    samples: np.ndarray,
    symbols: Sequence[str],
    sample_rate: float,
    *,
    notes: Sequence[str] | None = None,
    **fields: np.ndarray,
) -> None:
    """Write sorted marks. The suffix names the annotator; `fields` are `subtype`, `chan`, `num`."""
    import wfdb

    if path.suffix.lower() in _RECORD_SUFFIXES or not path.suffix:
        raise InputError(
            f"{path}: the suffix of a WFDB annotation file names its annotator, as in .sqi or .wave"
        )
    ascii_notes = notes and [re.sub(r"[^ -~]", "?", note)[:200] for note in notes]
    annotation = wfdb.Annotation(
        "record",
        "ann",
        samples,
        symbol=list(symbols),
        aux_note=ascii_notes or None,
        fs=sample_rate,
        **fields,
    )
    with whole_file(path) as draft, tempfile.TemporaryDirectory() as folder:
        plain_path = Path(folder, "record.ann")  # wfdb accepts only plain names
        wfdb.write_annotations(plain_path, annotation)
        shutil.copyfile(plain_path, draft)
