"""The steps between a table's time stamps: which of them are gaps, and how long the others are.

The median step is wrong when stamps are rounded or repeated, and the whole span when samples were
dropped. So the gaps are found first, and the step comes from the spans between them.
"""

from typing import NamedTuple

import numpy as np

from biocore.errors import InputError

_STEPS_TO_LEARN_FROM = 65_536
_ROWS_AROUND_A_GAP = 128
_ROWS_REMEMBERED = 8192


class BadRowError(InputError):
    """A fault at a row of the table, counted from 0; a text reader knows which line that is."""

    def __init__(self, row: int, fault: str) -> None:
        super().__init__(f"row {row + 1}: {fault}")
        self.row = row
        self.fault = fault


class _Tick(NamedTuple):
    """A row at which the stamp moved on, and the time until then, without the gaps."""

    row: int
    time: float


class Steps:
    """Takes times chunk by chunk, in any unit, and keeps only their ends and gaps.

    Attributes:
        n_rows: How many have been added.
        resolution: How coarse the stamps are.
        gap_rows: The row after each gap.
        gap_steps: The step across each gap.
    """

    def __init__(self, name: str, *, counts_samples: bool = False) -> None:
        self.n_rows = 0
        self.resolution = 0.0
        self.gap_rows: list[int] = []
        self.gap_steps: list[float] = []
        self._name = name
        self._longest_step = 1.5 if counts_samples else np.inf  # that is surely no gap
        self._mean_step = 1.0
        self._recent = np.empty(0)  # the times up to the last stamped row
        self._last_stamped_row = -1
        self._first_tick: _Tick | None = None
        self._last_tick: _Tick | None = None

    def add(self, times: np.ndarray) -> None:
        """Take the next rows' times, with NaN for a row that has no stamp."""
        times = self._with_blanks_filled(times)
        if not len(times):
            return
        first_row = self._last_stamped_row + 1 - len(times)
        steps = np.ediff1d(times, to_begin=times[0] - self._recent[-1] if len(self._recent) else 0)
        if self._longest_step == np.inf:
            self._learn(steps[1:_STEPS_TO_LEARN_FROM])
        self._refuse_backwards(steps, first_row)
        gaps = self._gaps(times, steps)
        self.gap_rows += (first_row + gaps).tolist()
        self.gap_steps += steps[gaps].tolist()
        steps[gaps] = 0
        self.resolution = max(self.resolution, 2 * (steps.max() - self._mean_step))
        self._note_ticks(steps, first_row)
        self._recent = np.r_[self._recent, times[-_ROWS_REMEMBERED:]][-_ROWS_REMEMBERED:]

    def step(self) -> float:
        """Return the mean step outside the gaps, or 0 if the stamps never move."""
        if self._first_tick is None or self._last_tick is None:
            return 0.0
        last = self._last_tick
        first = _Tick(0, 0.0) if self._first_tick == last else self._first_tick
        n_gaps = sum(first.row < row <= last.row for row in self.gap_rows)
        return (last.time - first.time) / (last.row - first.row - n_gaps)

    def _with_blanks_filled(self, times: np.ndarray) -> np.ndarray:
        """A time for each row from the last stamp before this chunk to the last one in it."""
        first_row = self.n_rows
        earlier_row = self._last_stamped_row
        self.n_rows += len(times)
        is_stamped = ~np.isnan(times)
        if earlier_row == first_row - 1 and is_stamped.all():
            self._last_stamped_row = self.n_rows - 1
            return times
        rows = first_row + np.flatnonzero(is_stamped)
        if not len(rows):
            return np.empty(0)
        self._last_stamped_row = int(rows[-1])
        if earlier_row < 0:
            return _interpolated(rows, times[is_stamped])
        stamps = np.r_[self._recent[-1], times[is_stamped]]
        return _interpolated(np.r_[earlier_row, rows], stamps)[1:]

    def _learn(self, steps: np.ndarray) -> None:
        if (steps > 0).any():
            self._longest_step, self.resolution = _step_limits(steps)
            self._mean_step = float(steps[steps <= self._longest_step].mean())

    def _refuse_backwards(self, steps: np.ndarray, first_row: int) -> None:
        """A small step back is only jitter."""
        most_jitter = min(self._longest_step, max(steps.max(), -steps.min())) / 2
        if steps.min() < -most_jitter:
            row = first_row + int(np.argmax(steps < -most_jitter))
            raise BadRowError(row, f"the time column {self._name!r} runs backwards")

    def _gaps(self, times: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """The long steps that leave the time ahead of the row count for good.

        After a late stamp it falls back. So it does where stamps grow coarse, as those with six
        digits or of 32 bits do later in a file: they stand still, jump, and stand still again.
        """
        long = np.flatnonzero(steps > self._longest_step)
        if not len(long):
            return long
        from scipy.ndimage import maximum_filter1d, minimum_filter1d

        times = np.r_[self._recent, times]
        ahead = times - self._mean_step * np.arange(len(times))
        longest_standstill = np.diff(np.flatnonzero(np.diff(times) > 0)).max(initial=1)
        reach = _ROWS_AROUND_A_GAP + 2 * int(longest_standstill)
        highest_so_far = maximum_filter1d(ahead, reach, mode="nearest", origin=(reach - 1) // 2)
        lowest_from_here = minimum_filter1d(ahead, reach, mode="nearest", origin=-(reach // 2))
        after = long + len(self._recent)
        before = after - 1
        gained = np.minimum(
            ahead[after] - highest_so_far[before], lowest_from_here[after] - ahead[before]
        )
        return long[gained > 0.3 * self._mean_step]

    def _note_ticks(self, steps: np.ndarray, first_row: int) -> None:
        moves = steps > 0
        if not moves.any():
            return
        time_before = self._last_tick.time if self._last_tick else 0.0

        def tick(index: int) -> _Tick:
            return _Tick(first_row + index, time_before + steps[: index + 1].sum())

        self._first_tick = self._first_tick or tick(int(moves.argmax()))
        self._last_tick = tick(len(moves) - 1 - int(moves[::-1].argmax()))


def _interpolated(rows: np.ndarray, stamps: np.ndarray) -> np.ndarray:
    """A time for every row from the first stamped one to the last. A gap stays one long step."""
    if len(rows) < 2:
        return stamps
    n_rows = np.diff(rows)
    elapsed = np.diff(stamps)
    usual_step = np.median(elapsed / n_rows)
    packet = np.minimum(n_rows, np.median(n_rows))  # many devices stamp only each packet
    holds_gap = elapsed - n_rows * usual_step > 0.55 * packet * usual_step
    steps = np.where(holds_gap, usual_step, elapsed / n_rows)
    since_stamp = np.arange(rows[0], rows[-1]) - np.repeat(rows[:-1], n_rows)
    times = np.repeat(stamps[:-1], n_rows) + since_stamp * np.repeat(steps, n_rows)
    return np.r_[times, stamps[-1]]


def _step_limits(steps: np.ndarray) -> tuple[float, float]:
    """The longest step that is surely no gap, and how coarse the stamps are."""
    usual = np.quantile(steps, 0.5, method="lower")
    comes_in_bursts = usual <= 0 or np.mean(steps < 0.6 * usual) > 0.005  # a computer's clock
    if comes_in_bursts:
        burst = np.quantile(steps[steps > 0], 0.98, method="lower")
        return 3.5 * burst, burst
    longest = (2.5 if _is_rounded(steps, usual) else 1.55) * usual
    return longest, np.ptp(steps[steps <= longest])


def _is_rounded(steps: np.ndarray, usual: float) -> bool:
    """Whether longer steps come as regularly as rounding makes them: 1, 1, 2, 1, 1, 2 ms."""
    if len(steps) <= 64 or np.mean(steps > 1.4 * usual) <= 0.02:
        return False
    spans = np.convolve(steps, np.ones(32), "valid")
    return bool(np.ptp(np.quantile(spans, [0.1, 0.9])) <= 1.01 * usual)
