"""The files that a WFDB header names, found without the third of a second that wfdb's import takes."""

from pathlib import Path


def header_fields(header: Path) -> list[list[str]]:
    """Split the lines of a WFDB header, without its comments, into fields."""
    text = header.read_text(encoding="utf-8-sig", errors="replace")
    lines = map(str.split, text.splitlines())
    return [fields for fields in lines if fields and not fields[0].startswith("#")]


def companions(header: Path) -> list[Path]:
    """Return a record's signal files, or its segments' headers and their signal files."""
    files, is_multi_segment = _named_files(header)
    if not is_multi_segment:
        return files
    segments = [Path(f"{file}.hea") for file in files]
    return segments + [file for segment in segments for file in _named_files(segment)[0]]


def _named_files(header: Path) -> tuple[list[Path], bool]:
    """The names that start the lines below the first, and whether they are segments."""
    try:
        record_line, *lines = header_fields(header)
    except OSError, ValueError:
        return [], False  # reading the record will report it
    names = dict.fromkeys(fields[0] for fields in lines if fields[0] != "~")
    return [header.parent / name for name in names], "/" in record_line[0]
