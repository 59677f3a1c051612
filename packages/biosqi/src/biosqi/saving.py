"""Results as versioned JSON that loads back equal."""

import datetime
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from biocore import SignalType
from biocore.errors import InputError
from biocore.output import whole_file
from biosqi.causes import CAUSES
from biosqi.fusion import FusionModel
from biosqi.result import AnalysisResult
from biosqi.window_table import WindowTable

_FORMAT, _FORMAT_VERSION = "biosqi-results", 1
_PLAIN_FIELDS = (
    "source",
    "sample_rate",
    "n_samples",
    "window_seconds",
    "step_seconds",
    "threshold",
    "model_name",
)


def save_results(
    results: AnalysisResult | Iterable[AnalysisResult], path: str | os.PathLike[str]
) -> None:
    """Write one result or several as JSON."""
    each = [results] if isinstance(results, AnalysisResult) else results
    with whole_file(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(document(json.dumps(to_dict(result), allow_nan=False) for result in each))


def load_results(path: str | os.PathLike[str]) -> tuple[AnalysisResult, ...]:
    """Read what `save_results` or `biosqi score -o FILE.json` wrote."""
    try:
        stored = json.loads(Path(path).read_bytes())
        if stored["format"] != _FORMAT or stored["format_version"] > _FORMAT_VERSION:
            raise InputError(
                f"it is {stored['format']} {stored['format_version']}; this release reads {_FORMAT} {_FORMAT_VERSION}"
            )
        return tuple(map(_from_dict, stored["results"]))
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} holds no results that biosqi can read: {error}") from error


def document(results: Iterable[str]) -> Iterator[str]:
    """Yield the pieces of the file around results that are already JSON, writing nothing before the first has come."""
    opening = f'{{"format": "{_FORMAT}", "format_version": {_FORMAT_VERSION}, "results": [\n'
    for text in results:
        yield opening or ",\n"
        yield text
        opening = ""
    yield opening + "\n]}\n"


def to_dict(result: AnalysisResult) -> dict[str, Any]:
    """Return the saved form of one result. Each column is (windows, channels), with null where it is invalid."""
    table = result.table
    return {
        **{name: np.asarray(getattr(result, name)).item() for name in _PLAIN_FIELDS},
        "signal_type": result.signal_type.value,
        "channel_names": list(result.channel_names),
        "channel_numbers": list(result.channel_numbers),
        "start_time": result.start_time and result.start_time.isoformat(),
        "warnings": list(result.warnings),
        "aggregate": table.aggregate,
        "model": table.model.to_dict(),
        "causes": CAUSES,
        "windows": table.bounds.tolist(),
        "scores": result.scores.tolist(),
        "faults": result.faults.tolist(),
        "columns": {
            key: np.where(np.isfinite(column), column, None).tolist()
            for key, column in table.columns.items()
        },  # type: ignore[call-overload]
    }


def _from_dict(stored: dict[str, Any]) -> AnalysisResult:
    names, start = tuple(stored["channel_names"]), stored["start_time"]
    table = WindowTable(
        np.array(stored["windows"], np.int64).reshape(-1, 3),
        {
            key: np.array(column, np.float64).reshape(-1, len(names))
            for key, column in stored["columns"].items()
        },
        names,
        stored["sample_rate"],
        FusionModel.from_dict(stored["model"]),
        stored["threshold"],
        stored["aggregate"],
    )
    return AnalysisResult(
        **{name: stored[name] for name in _PLAIN_FIELDS},
        signal_type=SignalType(stored["signal_type"]),
        channel_names=names,
        channel_numbers=tuple(stored["channel_numbers"]),
        windows=table,
        warnings=tuple(stored["warnings"]),
        faults=np.array(stored["faults"], np.int64).reshape(-1, 4),
        start_time=start
        and (datetime.datetime if "T" in start else datetime.time).fromisoformat(start),
    )
