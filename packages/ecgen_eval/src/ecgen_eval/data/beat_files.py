"""Where the viewer keeps a recording's corrected beats, and `from_annotations=` finds them."""

import os
from pathlib import Path


def beats_path(folder: Path, source_path: str | os.PathLike[str] | None, name: str) -> Path:
    """Return the WFDB annotation file in `folder` for one recording, which need not exist.

    The folder mirrors the recordings' own folders, so that two of one name never share a file.

    Args:
        folder: Of corrected beats.
        source_path: The recording's file, or `None` for one in memory.
        name: The recording's name: its file's stem, and its position if the file holds several.

    >>> beats_path(Path("labels"), "data/sub-01/ecg.edf", "ecg").as_posix()
    'labels/data/sub-01/ecg.beats'
    """
    if source_path is None:
        return folder / f"{name}.beats"
    home = Path(source_path).parent.resolve()
    beside = folder.resolve().parent
    root = beside if home.is_relative_to(beside) else home.anchor
    return folder / home.relative_to(root) / f"{name}.beats"
