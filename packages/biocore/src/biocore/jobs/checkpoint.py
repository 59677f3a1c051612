"""The finished tasks of a folder job, kept beside its output until that is whole."""

import hashlib
import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from biocore import __version__
from biocore.errors import InputError
from biocore.jobs.tasks import File, Outcome
from biocore.output import whole_file

_FORMAT_VERSION = 1


class Checkpoint:
    """The folder `OUTPUT.partial`, with the settings and a file per finished task. Nothing in it is pickled.

    Args:
        output: The job's main output.
        settings: Everything that affects the result, as JSON values.
        resume: Keep an earlier run's tasks, refusing if its settings differ; otherwise start afresh.
    """

    def __init__(self, output: Path, settings: Mapping[str, Any], resume: bool) -> None:
        self.folder = output.with_name(f"{output.name}.partial")
        self._settings_file = self.folder / "settings.json"
        stamp = {"format_version": _FORMAT_VERSION, "release": __version__}
        self._settings = json.loads(json.dumps({**stamp, **settings}, default=str))
        if not resume:
            self.remove()
        elif self._settings_file.exists():
            earlier = json.loads(self._settings_file.read_bytes())
            if changed := [
                key
                for key in self._settings | earlier
                if self._settings.get(key) != earlier.get(key)
            ]:
                raise InputError(
                    f"cannot resume: the settings changed ({', '.join(changed)}); drop --resume to start afresh"
                )

    def has(self, task: Sequence[File]) -> bool:
        """Return whether these files, unchanged, are done."""
        return self._file(task).exists()

    def save(self, task: Sequence[File], outcome: Outcome) -> None:
        """Keep a task's outcome."""
        if not self._settings_file.exists():
            with whole_file(self._settings_file) as draft:
                draft.write_text(json.dumps(self._settings), encoding="utf-8")
        # One array per type of column: a file per column would cost more than measuring the recordings.
        arrays: dict[str, Any] = {}
        tables: dict[str, list[Any]] = {}
        for name, table in outcome.tables.items():
            tables[name] = []
            for k, (label, dtype) in enumerate(table.dtypes.items()):
                key, words = f"{name}.{k if dtype.kind == 'O' else dtype.char}", None
                if dtype.kind == "O":
                    codes, words = pd.factorize(table[label])
                    arrays[key], words = codes[None], words.tolist()
                elif key not in arrays:
                    arrays[key] = table.select_dtypes(dtype).to_numpy().T
                tables[name].append([label, key, words])
        index = np.frombuffer(
            json.dumps({"tables": tables, "notes": outcome.notes}).encode(), np.uint8
        )
        with whole_file(self._file(task)) as draft, draft.open("wb") as file:
            np.savez(file, index=index, **arrays)

    def load(self, task: Sequence[File]) -> Outcome:
        """Return a kept outcome."""
        with np.load(self._file(task)) as file:
            index, arrays = (
                json.loads(file["index"].tobytes()),
                {key: iter(file[key]) for key in file.files},
            )

        def column(key: str, words: list[str] | None) -> np.ndarray:
            return (
                next(arrays[key])
                if words is None
                else np.array([*words, None], object)[next(arrays[key])]
            )

        tables = {
            name: pd.DataFrame({label: column(*rest) for label, *rest in columns})
            for name, columns in index["tables"].items()
        }
        return Outcome(tables, notes=index["notes"])

    def remove(self) -> None:
        """Delete the folder, if it is a checkpoint."""
        if self._settings_file.exists():
            shutil.rmtree(self.folder)

    def _file(self, task: Sequence[File]) -> Path:
        return self.folder / f"{hashlib.sha256(json.dumps(task).encode()).hexdigest()[:24]}.npz"
