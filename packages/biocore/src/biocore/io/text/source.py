"""The bytes of a text table, wherever they are kept."""

import codecs
import gzip
import io
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from biocore.errors import InputError
from biocore.io.limits import check_expansion

LONGEST_LINE = 1 << 16
_BYTES_PER_BLOCK = 1 << 22
_HEAD_LINES = 600
_HEAD_BYTES = 1 << 19
_LINE_END = re.compile(rb"\r\n?|\n")


@dataclass(frozen=True)
class TextSource:
    """A table's `path`, by which some devices' files are known, and how to `open` its bytes."""

    path: Path
    open: Callable[[], Any]

    @classmethod
    def from_file(cls, path: Path) -> TextSource:
        """Take a file, which may be gzipped."""
        return cls(path, partial(gzip.open if path.suffix.lower() == ".gz" else open, path, "rb"))

    @classmethod
    def from_text(cls, path: Path, text: str) -> TextSource:
        """Take a table that was made out of the file at `path`."""
        return cls(path, partial(io.BytesIO, text.encode()))

    def head(self) -> list[str]:
        """Return the first lines. One that is past `LONGEST_LINE` may be cut short."""
        with self.open() as file:
            start = file.read(_HEAD_BYTES)
        if b"\0" in start:
            raise InputError("it is not UTF-8 text; save it as CSV UTF-8")
        raw_lines = start.splitlines()
        ends_within_a_line = len(start) == _HEAD_BYTES and len(raw_lines[-1]) <= LONGEST_LINE
        if ends_within_a_line:
            raw_lines.pop()
        lines = decode(b"\n".join(raw_lines[:_HEAD_LINES])).split("\n")
        if not any(line.strip() for line in lines):
            raise InputError("it is empty")
        return lines

    def blocks(self, first_line: int = 0) -> Iterator[bytes]:
        """Yield blocks of whole lines, from `first_line` on, counted from 0."""
        with closing(self._all_blocks()) as blocks:
            for block in blocks:
                if first_line:
                    *skipped, block = _LINE_END.split(block, maxsplit=first_line)
                    first_line -= len(skipped)
                if block:
                    yield block

    def _all_blocks(self) -> Generator[bytes]:
        with self.open() as file:
            rest = file.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
            while more := file.read(_BYTES_PER_BLOCK):
                if isinstance(file, gzip.GzipFile):
                    check_expansion(file.tell(), file.fileobj.tell())  # type: ignore[union-attr]
                end = more.rfind(b"\n") + 1 or more.rfind(b"\r", 0, -1) + 1
                if end:
                    yield b"".join([rest, memoryview(more)[:end]])
                rest = more[end:] if end else rest + more
                if len(rest) > LONGEST_LINE:
                    raise InputError(f"a line is past the limit of {LONGEST_LINE} characters")
            yield rest


def decode(raw: bytes) -> str:
    """Return UTF-8 as text. Phones in some languages, and word processors, write a true minus."""
    return raw.decode("utf-8-sig", "replace").replace("\N{MINUS SIGN}", "-")
