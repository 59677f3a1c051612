"""Where a job puts each recording's WFDB annotations."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from biocore.errors import InputError
from biocore.io.formats import FORMATS, format_by_name
from biocore.jobs.tasks import File
from biocore.output.kinds import Kind, kind_of
from ecgen_eval.data.dataset import ECGDataset


@dataclass(frozen=True)
class AnnotationFile:
    """The one file that the user named, for one recording."""

    target: Path

    def paths(self, file: File, dataset: ECGDataset) -> list[Path]:
        """Return where the annotations of the recordings of `file` go."""
        if dataset.n_samples > 1:
            raise InputError(f"it holds {dataset.n_samples} recordings; give --annotations FOLDER")
        return [self.target]


@dataclass(frozen=True)
class AnnotationFolder:
    """A folder that mirrors the one that holds the `inputs`, with files of one suffix and kind."""

    inputs: Path
    mirror: Path
    suffix: str
    kind: Kind

    @classmethod
    def mirroring(
        cls, given: Sequence[str], files: Sequence[File], mirror: Path, suffix: str, kind: Kind
    ) -> Self:
        """Mirror the deepest folder that holds all the `given` folders and the `files`."""
        folders = {_normal(path) for path in given if Path(path).is_dir()}
        folders |= {_normal(file.path).parent for file in files}
        return cls(Path(os.path.commonpath(folders)), mirror.absolute(), suffix, kind)

    def paths(self, file: File, dataset: ECGDataset) -> list[Path]:
        """Return where the annotations of the recordings of `file` go."""
        stem = self._stem(file)
        if dataset.file_names[0].endswith("[0]"):
            return [Path(f"{stem}[{index}]{self.suffix}") for index in range(dataset.n_samples)]
        return [Path(stem + self.suffix)]

    def existing(self, files: Sequence[File]) -> list[Path]:
        """Return the files already there that measuring `files` would replace."""
        present = list(self.mirror.rglob(f"*{self.suffix}"))
        stems = {self._stem(file) for file in files} if present else set()

        def is_replaced(path: Path) -> bool:
            stem = str(path).removesuffix(self.suffix)
            return stem in stems or re.sub(r"\[\d+\]$", "", stem) in stems

        return list(filter(is_replaced, present))

    def _stem(self, file: File) -> str:
        source = _normal(file.path)
        stem = Path(source.name.removesuffix(".gz")).stem
        name = source.name if _has_namesake(source, stem) else stem
        return str(self.mirror / source.parent.relative_to(self.inputs) / name)


type AnnotationPlaces = AnnotationFile | AnnotationFolder


def _normal(path: str) -> Path:
    """Absolute and without `..`, but with its links: a linked folder is mirrored where it lies."""
    return Path(os.path.normpath(Path(path).absolute()))


def _has_namesake(source: Path, stem: str) -> bool:
    """Whether `p1.csv` has a `p1.npz` beside it. A WFDB record keeps its name for its readers."""
    if format_by_name(source.name) == "wfdb":
        return False
    suffixes = [form for suffix in FORMATS for form in (suffix, suffix.upper(), f"{suffix}.gz")]
    others = (source.with_name(stem + suffix) for suffix in suffixes)
    return any(
        other.is_file() and not other.samefile(source) and not kind_of(other) for other in others
    )
