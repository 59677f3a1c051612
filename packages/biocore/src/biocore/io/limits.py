"""Sizes that no real recording reaches: a damaged file is refused before it fills the memory."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from biocore.errors import InputError
from biocore.types import check_rate

ALWAYS_ALLOWED_BYTES = 256 << 20
MOST_EXPANSION = 200  # real signals compress less than 20-fold
MOST_MISSING_PER_STORED = 20
MOST_CHANNELS = 4096
SLOWEST_HZ = 0.01  # a monitor's trends, at one value a minute, are faster
FASTEST_HZ = 1e6


def check_stated_rates(rates: Sequence[Any]) -> list[float]:
    """Refuse rates that no recorder has. A very slow channel may accompany faster ones."""
    checked = [check_rate(rate, "its sample rate") for rate in rates]
    if not SLOWEST_HZ <= max(checked) <= FASTEST_HZ:
        raise InputError(
            f"its sample rate of {max(checked):g} Hz is outside the limits of "
            f"{SLOWEST_HZ:g} to {FASTEST_HZ:,.0f} Hz"
        )
    return checked


def most_bytes(stored: int) -> int:
    """Return how many bytes of content `stored` bytes of file may give."""
    return max(ALWAYS_ALLOWED_BYTES, MOST_EXPANSION * stored)


def check_expansion(expanded: int, stored: int) -> None:
    """Refuse `expanded` bytes of content from `stored` bytes of file."""
    if expanded > most_bytes(stored):
        raise InputError(
            f"it expands past the limit of {ALWAYS_ALLOWED_BYTES >> 20} MB and "
            f"{MOST_EXPANSION} times its own size"
        )


def check_archive(archive: ZipFile, path: Path) -> None:
    """Refuse an archive by the sizes that it states, which `zipfile` never reads past."""
    check_expansion(sum(member.file_size for member in archive.infolist()), path.stat().st_size)


def check_gaps(missing: float, stored: float) -> None:
    """Refuse jumps in time that would add `missing` NaN values to `stored` real ones."""
    if not missing <= max(ALWAYS_ALLOWED_BYTES // 8, MOST_MISSING_PER_STORED * stored):
        raise InputError(
            f"its time jumps by {missing:.3g} missing samples, past the limit of "
            f"{MOST_MISSING_PER_STORED} for each stored one; split the file at the jump"
        )
