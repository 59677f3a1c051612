"""Sizes that no real recording reaches, so that a damaged or hostile file is refused before it fills the memory."""

from biocore.errors import InputError

ALWAYS_ALLOWED_BYTES = 256 << 20
MOST_EXPANSION = 200  # real signals compress less than 20-fold
MOST_MISSING_PER_STORED = 20
MOST_CHANNELS = 4096


def check_expansion(expanded: int, stored: int) -> None:
    """Refuse `expanded` bytes of content from `stored` bytes of file."""
    if expanded > max(ALWAYS_ALLOWED_BYTES, MOST_EXPANSION * stored):
        raise InputError(
            f"it expands past the limit of {ALWAYS_ALLOWED_BYTES >> 20} MB and {MOST_EXPANSION} times its own size"
        )


def check_gaps(missing: float, stored: float) -> None:
    """Refuse jumps in time that would add `missing` NaN values to `stored` real ones."""
    if not missing <= max(ALWAYS_ALLOWED_BYTES // 8, MOST_MISSING_PER_STORED * stored):
        raise InputError(
            f"its time jumps by {missing:.3g} missing samples, past the limit of {MOST_MISSING_PER_STORED} for each "
            "stored one; split the file at the jump"
        )
