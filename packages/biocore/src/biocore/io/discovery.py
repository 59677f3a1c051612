"""Which files are recordings, and why the others are not."""

import glob
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from biocore.errors import InputError
from biocore.io.formats import FORMATS, TEXT, companion_files, format_by_name, local_path
from biocore.io.side_tables import TableStart
from biocore.output.kinds import is_edf_without_signals, kind_of

type Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_NOTES = re.compile(r"(readme|licen[cs]e|changes|sha\d+sums|records|annotators)(\.txt|\.md)?")
_DESCRIBES = "a table that describes the data set"


@dataclass
class Survey:
    """What lies under some paths.

    Attributes:
        recordings: Each recording's path, with the other files that are read with it.
        named: Those recordings that were given by name, not found in a folder or by a pattern.
        skipped: The reason for each file that is neither a recording nor part of one.
    """

    recordings: dict[str, list[Path]] = field(default_factory=dict)
    named: set[str] = field(default_factory=set)
    skipped: dict[str, str] = field(default_factory=dict)


def find_recordings(paths: Paths, on_skip: Callable[[str], None] = lambda path: None) -> list[str]:
    """Expand files, folders and glob patterns into recordings, in a repeatable order.

    Subfolders and links are followed. A recording of several files counts once.

    Args:
        paths: One or several.
        on_skip: Called with each file that is no recording; `survey` also says why.

    >>> _ = Path("a.csv").write_text("ecg\\n0.1\\n0.2")
    >>> _ = Path("people.csv").write_text("age,sex\\n51,F\\n64,M")
    >>> find_recordings(["*.csv"], on_skip=print)
    people.csv
    ['a.csv']
    """
    found = survey(paths)
    for path in found.skipped:
        on_skip(path)
    return list(found.recordings)


def survey(paths: Paths) -> Survey:
    """Like `find_recordings`, but account for every file.

    Args:
        paths: Files, folders and glob patterns.

    >>> _ = Path("a.csv").write_text("ecg\\n0.1\\n0.2")
    >>> _ = Path("people.csv").write_text("age,sex\\n51,F\\n64,M")
    >>> survey(".").skipped
    {'people.csv': 'a table that describes the data set'}
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    whole = Survey()
    for path in map(str, given):
        is_pattern = re.search(r"[*?\[]", path) and not Path(path).exists()
        if is_pattern or Path(path).is_dir():
            part = _Search().run(path)
            whole.recordings |= part.recordings
            whole.skipped |= part.skipped
            continue
        file = local_path(path)
        # The shell turns *.csv into names, our earlier outputs among them.
        reason = _why_output(file) if len(given) > 1 else None
        if reason:
            whole.skipped[str(file)] = reason
        else:
            whole.recordings[str(file)] = companion_files(file)
            whole.named.add(str(file))
    if given and not whole.recordings:
        raise _nothing_found(str(given[0]), whole)
    for path in whole.recordings:
        whole.skipped.pop(path, None)
    return whole


class _Search:
    """One walk through a folder, or through what a pattern matches."""

    def __init__(self) -> None:
        self.found = Survey()
        self._visited: dict[Path, Path] = {}
        self._n_wfdb_records = 0

    def run(self, given: str) -> Survey:
        if Path(given).is_dir():
            self._walk(Path(given))
        else:
            hits = glob.glob(given, recursive=True)  # noqa: PTH207 (the pattern may be absolute)
            self._sort_out(sorted(map(Path, hits)))
        self._drop_companions()
        if not self.found.recordings:
            raise _nothing_found(given, self.found)
        return self.found

    def _walk(self, folder: Path) -> None:
        real = folder.resolve()
        if real in self._visited:
            if self._visited[real] != folder:
                self.found.skipped[str(folder)] = f"the same folder as {self._visited[real]}"
            return
        self._visited[real] = folder
        try:
            entries = sorted(folder.iterdir(), key=_natural_order)
        except OSError as error:
            self.found.skipped[str(folder)] = f"a folder that cannot be listed ({error.strerror})"
            return
        self._sort_out(entries)

    def _sort_out(self, entries: list[Path]) -> None:
        """Take a folder's files, and then its subfolders."""
        folders = {entry: None for entry in entries if entry.info.is_dir()}
        files = [entry for entry in entries if entry not in folders]
        records = {str(file)[:-4] for file in files if format_by_name(file.name) == "wfdb"}
        # Judging a table needs to know of the records below it, so hold the files' places.
        self.found.recordings |= {str(file): [] for file in files}
        n_before = self._n_wfdb_records
        for folder in folders:
            if reason := _why_not_entered(folder):
                self.found.skipped[str(folder)] = reason
            else:
                self._walk(folder)
        is_above_records = not records and self._n_wfdb_records > n_before
        self._n_wfdb_records += len(records)
        for file in files:
            self._judge(file, records, is_above_records)

    def _judge(self, file: Path, records: set[str], is_above_records: bool) -> None:
        name = str(file)
        if _is_part_of_record(file, records):
            self.found.recordings.pop(name, None)
        elif reason := _why_no_recording(file, records, is_above_records):
            self.found.recordings.pop(name, None)
            self.found.skipped[name] = reason
        else:
            self.found.recordings[name] = companion_files(file)

    def _drop_companions(self) -> None:
        parts = {str(part) for files in self.found.recordings.values() for part in files}
        for name in parts & self.found.recordings.keys():
            del self.found.recordings[name]
        for name in list(self.found.skipped):
            if name in parts or str(Path(name).absolute()) in parts:
                del self.found.skipped[name]


def _natural_order(path: Path) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name), path.name


def _is_part_of_record(file: Path, records: set[str]) -> bool:
    """Signal files and annotations share the name of their WFDB header."""
    stem, _, suffix = str(file).rpartition(".")
    return stem in records and (suffix in ("mat", "ecg") or not format_by_name(file.name))


def _why_not_entered(folder: Path) -> str | None:
    if folder.name.startswith("."):
        return "hidden"
    if folder.suffix == ".partial" and (folder / "settings.json").exists():
        return "the checkpoint of a job"
    return None


def _why_no_recording(file: Path, records: set[str], is_above_records: bool) -> str | None:
    file_format = format_by_name(file.name)
    if file.name.startswith("."):
        return "hidden"
    if _NOTES.fullmatch(file.name.lower()):
        return "notes on the data set"
    if not file.info.exists():  # reading a broken link reports it
        return None if file_format else "a broken link"
    if not file.info.is_file():
        return "not a regular file"
    if file_format == "wfdb":
        return None
    if reason := _why_output(file):
        return reason
    if not file_format:
        is_orphan = file.suffix.lower() == ".dat"
        return "a signal file without a header" if is_orphan else "not in a format that we read"
    if file_format == TEXT and _describes_data_set(file, records, is_above_records):
        return _DESCRIBES
    with suppress(OSError):  # reading it reports that
        if file_format == "edf" and is_edf_without_signals(file):
            return "annotations without a signal"
    return None


def _why_output(file: Path) -> str | None:
    kind = kind_of(file)
    return f"an earlier output, {kind}" if kind else None


def _describes_data_set(file: Path, records: set[str], is_above_records: bool) -> bool:
    is_named_after_record = str(file).rpartition("_")[0] in records
    if file.suffix.lower() == ".gz":
        return is_named_after_record
    table = TableStart(file)
    seems_to = (
        is_named_after_record
        or table.lists_subjects()
        or (is_above_records and not table.holds_numbers())
    )
    return seems_to and not table.names_a_signal()


def _nothing_found(given: str, found: Survey) -> InputError:
    example = next((f"{path} is {reason}; " for path, reason in found.skipped.items()), "")
    return InputError(
        f"{given}: no recordings found; {example}the suffixes read are {', '.join(FORMATS)}"
    )
