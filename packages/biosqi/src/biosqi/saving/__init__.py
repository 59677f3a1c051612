"""Results as versioned JSON that loads back equal."""

import base64
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from biocore.errors import InputError
from biocore.output import whole_file
from biosqi.result import AnalysisResult
from biosqi.saving.format_1 import upgrade
from biosqi.saving.format_2 import Stored, from_dict, to_dict

_FORMAT = "biosqi-results"
_FORMAT_VERSION = 2


def save_results(
    results: AnalysisResult | Iterable[AnalysisResult], path: str | os.PathLike[str]
) -> None:
    """Write one result or several to the JSON file at `path`.

    >>> from biosqi.demo import demo_result
    >>> save_results(demo_result(), "results.json")
    """
    each = [results] if isinstance(results, AnalysisResult) else results
    encoder = json.JSONEncoder(allow_nan=False, default=_pack)
    texts = (encoder.iterencode(to_dict(result)) for result in each)  # an array at a time
    with whole_file(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(_enclosed(texts))


def load_results(path: str | os.PathLike[str]) -> tuple[AnalysisResult, ...]:
    """Read what `save_results` or `biosqi score -o FILE.json` of any release wrote to `path`.

    Results of format 1 keep their scores, and the mask of whole windows that they had.

    >>> from biosqi.demo import demo_result
    >>> save_results(demo_result(), "results.json")
    >>> load_results("results.json") == (demo_result(),)
    True
    """
    try:
        stored = json.loads(Path(path).read_bytes(), object_hook=_unpack)
        version = stored["format_version"]
        if stored["format"] != _FORMAT or version > _FORMAT_VERSION:
            raise InputError(
                f"it is {stored['format']} {version}; "
                f"this release reads {_FORMAT} {_FORMAT_VERSION}"
            )
        results = map(upgrade, stored["results"]) if version == 1 else stored["results"]
        return tuple(map(from_dict, results))
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} holds no results that biosqi can read: {error}") from error


def to_json(result: AnalysisResult) -> str:
    """Return one result's saved form, as one line of JSON."""
    return json.dumps(to_dict(result), allow_nan=False, default=_pack)


def document(results: Iterable[str]) -> Iterator[str]:
    """Yield a file's text around `results` from `to_json`; nothing before the first has come."""
    return _enclosed([text] for text in results)


def _enclosed(results: Iterable[Iterable[str]]) -> Iterator[str]:
    opening = f'{{"format": "{_FORMAT}", "format_version": {_FORMAT_VERSION}, "results": [\n'
    for pieces in results:
        yield opening or ",\n"
        yield from pieces
        opening = ""
    yield opening + "\n]}\n"


def _pack(array: np.ndarray) -> Stored:
    """Return an array with its row-major bytes as base64; numbers would take ten times as long."""
    text = base64.b64encode(array.tobytes()).decode()
    return {"dtype": array.dtype.str, "shape": array.shape, "base64": text}


def _unpack(stored: Stored) -> Any:
    """Return the array that a JSON object holds, and any other object as it is."""
    if stored.keys() != {"dtype", "shape", "base64"}:
        return stored
    values = np.frombuffer(base64.b64decode(stored["base64"]), stored["dtype"])
    return values.reshape(stored["shape"]).copy()
