"""Readers. Each format has a file that describes its contents; `readers` turns those into recordings."""

from biocore.lazy import lazy_exports

__getattr__, __all__ = lazy_exports(
    {
        "biocore.io.discovery": ["find_recordings"],
        "biocore.io.readers": [
            "open_recordings",
            "read_csv",
            "read_edf",
            "read_numpy",
            "read_recording",
            "read_recordings",
            "read_wfdb",
        ],
    }
)
