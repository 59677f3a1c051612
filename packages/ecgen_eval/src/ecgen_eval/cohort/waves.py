"""Where `ecgen-eval features --annotations` puts each recording's waves."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from biocore.io.formats import FORMATS, format_by_name
from biocore.jobs.tasks import File
from biocore.output.kinds import kind_of


@dataclass(frozen=True)
class WaveFolder:
    """A folder of `.wave` files that mirrors the folder that holds the `inputs`."""

    inputs: Path
    mirror: Path

    @classmethod
    def mirroring(cls, given: Sequence[str], files: Sequence[File], mirror: Path) -> Self:
        """Mirror the deepest folder that holds all the `given` folders and the `files`."""
        folders = {_normal(path) for path in given if Path(path).is_dir()}
        folders |= {_normal(file.path).parent for file in files}
        return cls(Path(os.path.commonpath(folders)), mirror.absolute())

    def path(self, file: File, index: int | None = None) -> Path:
        """Return where a file's waves go; `index` is a recording's place in a file of many."""
        source = _normal(file.path)
        stem = Path(source.name.removesuffix(".gz")).stem
        name = source.name if _has_namesake(source, stem) else stem
        if index is not None:
            name += f"[{index}]"
        return self.mirror / source.parent.relative_to(self.inputs) / f"{name}.wave"

    def existing(self, files: Sequence[File]) -> list[Path]:
        """Return the files already there that measuring `files` would replace."""
        present = list(self.mirror.rglob("*.wave"))
        targets = {self.path(file) for file in files} if present else set()
        return [
            path
            for path in present
            if path in targets or Path(re.sub(r"\[\d+\]\.wave$", ".wave", str(path))) in targets
        ]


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
