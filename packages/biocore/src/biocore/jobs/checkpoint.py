"""The finished tasks of a folder job, kept beside its output until that is whole."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from biocore import __version__
from biocore.errors import InputError
from biocore.jobs.tasks import File, Outcome
from biocore.output import whole_file

_FORMAT_VERSION = 2
_OWN_FILE = re.compile(r"(\.[0-9a-f]{8}\.)?([0-9a-f]{24}\.npz|settings\.json)")


class Checkpoint:
    """The folder `OUTPUT.partial`, with the settings and a file for each finished task.

    A task's file is named after the settings and its recordings' stamps, so a stale one is never
    found, and nothing need be deleted before the job is done.

    Args:
        output: The job's main output.
        settings: Everything that affects the result, as JSON values.
        resume: Use an earlier run's tasks, refusing if its settings differ.
    """

    def __init__(self, output: Path, settings: Mapping[str, Any], resume: bool) -> None:
        self.folder = output.with_name(f"{output.name}.partial")
        self._settings_file = self.folder / "settings.json"
        versions = {"format_version": _FORMAT_VERSION, "release": __version__}
        self._settings = json.dumps({**versions, **settings}, default=str)
        self._resume = resume
        self._has_saved = False
        if resume:
            self._refuse_other_settings()

    def save(self, task: Sequence[File], outcome: Outcome) -> None:
        """Keep a task's outcome."""
        if not self._has_saved:
            with whole_file(self._settings_file) as draft:
                draft.write_text(self._settings, encoding="utf-8")
            self._has_saved = True
        with whole_file(self._file(task)) as draft, draft.open("wb") as file:
            np.savez(file, allow_pickle=False, **_as_arrays(outcome))

    def load(self, task: Sequence[File]) -> Outcome | None:
        """Return an earlier run's outcome, or `None` if the task must be done again."""
        if not self._resume:
            return None
        try:
            with self._file(task).open("rb") as file:
                outcome = _from_arrays(np.load(file))
        except Exception:  # missing, or damaged in any of the ways that a zip archive can be
            return None
        return outcome if all(Path(path).is_file() for path in outcome.written) else None

    def remove(self) -> None:
        """Delete the checkpoint, but nothing else that lies in its folder."""
        for file in self.folder.glob("*"):
            if _OWN_FILE.fullmatch(file.name):
                file.unlink()
        with suppress(OSError):
            self.folder.rmdir()

    def _refuse_other_settings(self) -> None:
        now = json.loads(self._settings)
        try:
            earlier = dict(json.loads(self._settings_file.read_bytes()))
        except OSError, ValueError, TypeError:
            return
        changed = [key for key in now | earlier if now.get(key) != earlier.get(key)]
        if changed:
            raise InputError(
                f"cannot resume: the settings changed ({', '.join(changed)}); "
                "drop --resume to start afresh"
            )

    def _file(self, task: Sequence[File]) -> Path:
        key = hashlib.sha256(f"{self._settings}{task!r}".encode()).hexdigest()
        return self.folder / f"{key[:24]}.npz"


# Tables are kept as NumPy arrays and JSON. Parquet is an optional extra, CSV loses the types, and
# a pickle on a shared disk could run anyone's code. An array for each column would take a tenth
# of a job's time, so there is one for each type.
def _as_arrays(outcome: Outcome) -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    layouts = {}
    for name, table in outcome.tables.items():
        text = {}
        blocks = defaultdict(list)
        for label, dtype in zip(table.columns.tolist(), table.dtypes, strict=True):
            if dtype.kind == "O":
                text[label] = table[label].to_numpy(object, na_value=None).tolist()
            else:
                blocks[f"{name} {dtype}"].append(label)
        arrays |= {key: table[labels].to_numpy() for key, labels in blocks.items()}
        layouts[name] = {"columns": table.columns.tolist(), "text": text, "blocks": blocks}
    return arrays | {"outcome": json.dumps(vars(outcome) | {"tables": layouts}).encode()}


def _from_arrays(arrays: Mapping[str, Any]) -> Outcome:
    stored = json.loads(arrays["outcome"].item())
    for name, layout in stored["tables"].items():
        parts = [pd.DataFrame(layout["text"], dtype=object)]
        for key, labels in layout["blocks"].items():
            parts.append(pd.DataFrame(arrays[key], columns=labels))
        stored["tables"][name] = pd.concat(parts, axis=1)[layout["columns"]]
    return Outcome(**stored)
