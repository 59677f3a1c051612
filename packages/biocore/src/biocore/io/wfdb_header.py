"""A WFDB header as text: the files that it names, and the slips that make wfdb refuse it."""

from dataclasses import dataclass
from pathlib import Path

NO_FILE = "~"


@dataclass(frozen=True)
class HeaderText:
    """The words of the record line, and of each signal or segment line below it."""

    record: list[str]
    lines: list[list[str]]
    is_plain: bool  # without a byte-order mark, or letters in another encoding

    @classmethod
    def read(cls, path: Path) -> HeaderText:
        """Split a header, without its comments."""
        text = path.read_text(encoding="utf-8", errors="replace")
        lines = [line.split() for line in text.removeprefix("\ufeff").splitlines()]
        lines = [words for words in lines if words and not words[0].startswith("#")]
        is_plain = "\ufeff" not in text and "\ufffd" not in text
        return cls(lines[0] if lines else [""], lines[1:], is_plain)

    @property
    def has_segments(self) -> bool:
        """Whether the record's name ends in its count of segments."""
        has_count = self.record[0].endswith(f"/{len(self.lines)}")
        return has_count and all(len(words) == 2 for words in self.lines)

    @property
    def n_frames(self) -> int | None:
        """The length that the record line states, if any."""
        length = "".join(self.record[3:4])
        return int(length) if length.isdecimal() else None

    @property
    def files(self) -> list[str]:
        """Each line's file or segment. It lies beside the header, whatever folder is given."""
        return [words[0].replace("\\", "/").rpartition("/")[2] for words in self.lines]

    @property
    def is_standard(self) -> bool:
        """Whether wfdb reads it as it is meant. A length of 0 means that none is stated."""
        has_folder = self.files != [words[0] for words in self.lines]
        has_folder |= "/" in self.record[0] and not self.has_segments
        hides_length = self.n_frames == 0 and set(self.files) != {NO_FILE}
        return self.is_plain and not has_folder and not hides_length

    def standard_text(self, n_frames: int | None = None) -> str:
        """Return the header as wfdb takes it, with `n_frames` in place of a length of 0."""
        record = [f"copy/{len(self.lines)}" if self.has_segments else "copy", *self.record[1:]]
        if n_frames and self.n_frames == 0:
            record[3] = str(n_frames)
        lines = [[name, *words[1:]] for name, words in zip(self.files, self.lines, strict=True)]
        return "".join(" ".join(words) + "\n" for words in [record, *lines])

    def states_unit(self, signal: int) -> bool:
        """Return whether a signal's line gives a unit; wfdb says mV even for a pleth without."""
        gain = "".join(self.lines[signal][2:3])
        return "/" in gain


def companions(path: Path) -> list[Path]:
    """Return a record's signal files, or its segments' headers and their signal files."""
    files, are_segments = _named_files(path)
    if not are_segments:
        return files
    segments = [Path(f"{file}.hea") for file in files]
    return segments + [file for segment in segments for file in _named_files(segment)[0]]


def _named_files(path: Path) -> tuple[list[Path], bool]:
    try:
        text = HeaderText.read(path)
    except OSError:
        return [], False  # reading the record will report it
    names = dict.fromkeys(text.files)
    return [path.parent / name for name in names if name != NO_FILE], text.has_segments
