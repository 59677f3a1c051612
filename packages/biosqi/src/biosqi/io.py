"""biocore's readers, under the name that biosqi's users know."""

from biocore import (
    OptionalDependencyError,
    open_recordings,
    read_csv,
    read_edf,
    read_numpy,
    read_recording,
    read_recordings,
    read_wfdb,
)

__all__ = [
    "OptionalDependencyError",
    "open_recordings",
    "read_csv",
    "read_edf",
    "read_numpy",
    "read_recording",
    "read_recordings",
    "read_wfdb",
]
