"""The JSON sidecars of a BIDS physiological recording."""

import re
from pathlib import Path

_FOLDERS_TO_DATA_SET_ROOT = 4


def companions(path: Path) -> list[Path]:
    """Return the sidecars that apply to a table, the most general first.

    They lie beside or above it, and their names hold a subset of its entities.
    """
    match = re.fullmatch(r"(.*_(physio|stim))\.tsv(\.gz)?", path.name)
    if not match:
        return []
    entities = set(match[1].split("_"))
    sidecars = []
    for folder in reversed(path.absolute().parents[:_FOLDERS_TO_DATA_SET_ROOT]):
        candidates = sorted(folder.glob(f"*{match[2]}.json"), key=lambda file: len(file.name))
        sidecars += [file for file in candidates if set(file.stem.split("_")) <= entities]
    return sidecars
