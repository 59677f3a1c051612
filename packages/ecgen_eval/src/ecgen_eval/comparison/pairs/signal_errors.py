"""How far each lead of a candidate is from its reference, sample by sample.

Sums are gathered block by block, so a recording of any length takes bounded memory. A sample that
is missing in either signal counts in neither.
"""

from typing import NamedTuple

import numpy as np
from scipy import fft

from biocore.parallel import thread_map
from ecgen_eval.comparison.pairs.pairing import Pairs
from ecgen_eval.comparison.pairs.warping import warp
from ecgen_eval.features.beats import P_OFF, P_ON, QRS_OFF, QRS_ON, T_OFF, Beats

_WARP_SECONDS = 0.1
_MOST_LAG_SECONDS = 0.5
_VALUES_PER_BLOCK = 1 << 19
_WAVES = {"p": (P_ON, P_OFF), "qrs": (QRS_ON, QRS_OFF), "st_t": (QRS_OFF, T_OFF)}

type Columns = dict[str, np.ndarray]


class SignalErrors(NamedTuple):
    """Columns of (N, leads), and each recording's lag."""

    per_lead: Columns
    lag_ms: np.ndarray


def signal_errors(
    pairs: Pairs, records: np.ndarray, beats: Beats, n_jobs: int | None
) -> SignalErrors:
    """Compare the pairs at positions `records`, whose reference has these `beats`."""
    lengths = pairs.reference.lengths[records]
    n_leads = pairs.reference.n_leads
    size = max(1, _VALUES_PER_BLOCK // (n_leads * max(1, int(lengths.max()))))
    samples_per_block = _VALUES_PER_BLOCK // n_leads
    blocks = [
        (rows, start, min(start + samples_per_block, lengths[rows].max()))
        for rows in np.split(np.arange(len(records)), range(size, len(records), size))
        for start in range(0, lengths[rows].max(), samples_per_block)
    ]

    def sum_block(block: tuple[np.ndarray, int, int]) -> Columns:
        rows, start, stop = block
        reference = pairs.reference.read(records[rows], start, stop)
        candidate = pairs.candidate.read(records[rows], start, stop)
        is_own = np.isin(beats.record, rows)
        marks = _Marks(beats.record[is_own] - rows[0], beats.points[:, is_own] - start)
        return _sums(reference, candidate, marks, pairs.reference.fs)

    totals: Columns = {}
    for (rows, _, _), sums in zip(blocks, thread_map(sum_block, blocks, n_jobs), strict=True):
        for name, values in sums.items():
            totals.setdefault(name, np.zeros((len(records), *values.shape[1:])))[rows] += values
    return SignalErrors(_errors(totals), _lag_ms(totals["slope_products"], pairs.reference.fs))


class _Marks(NamedTuple):
    """Each beat's row in a block, and its points in the block's samples."""

    row: np.ndarray
    points: np.ndarray


def _sums(reference: np.ndarray, candidate: np.ndarray, marks: _Marks, fs: float) -> Columns:
    is_shared = np.isfinite(reference) & np.isfinite(candidate)
    x = np.where(is_shared, reference, 0)
    y = np.where(is_shared, candidate, 0)
    squared_errors = np.square(y - x)
    n = is_shared.sum(axis=2)
    as_rows = (-1, x.shape[2])
    warp_cost, warp_length = warp(x.reshape(as_rows), y.reshape(as_rows), round(_WARP_SECONDS * fs))
    sums = {
        "n": n,
        "n_reference": np.isfinite(reference).sum(axis=2),
        "x": x.sum(axis=2),
        "y": y.sum(axis=2),
        "xx": np.vecdot(x, x),
        "yy": np.vecdot(y, y),
        "xy": np.vecdot(x, y),
        "squared_error": squared_errors.sum(axis=2),
        "absolute_error": np.abs(y - x).sum(axis=2),
        "warp_cost": warp_cost.reshape(n.shape),
        "warp_length": warp_length.reshape(n.shape) - (x.shape[2] - n),
        "slope_products": _slope_products(reference, candidate, fs),
    }
    for name, values in (("squared_error", squared_errors), ("n", is_shared)):
        running = np.cumulative_sum(values, axis=2, include_initial=True)
        for wave, bounds in _WAVES.items():
            sums[f"{wave}_{name}"] = _sum_within(running, marks, *bounds)
    return sums


def _sum_within(running: np.ndarray, marks: _Marks, onset: int, offset: int) -> np.ndarray:
    """From running sums over time, the sum within one wave of all the beats, (rows, leads)."""
    is_known = marks.points[onset] < marks.points[offset]
    row = marks.row[is_known]
    bounds = marks.points[[onset, offset]][:, is_known]
    starts, stops = np.rint(bounds).clip(0, running.shape[2] - 1).astype(int)
    totals = np.zeros(running.shape[:2])
    np.add.at(totals, row, running[row, :, stops] - running[row, :, starts])
    return totals


def _slope_products(reference: np.ndarray, candidate: np.ndarray, fs: float) -> np.ndarray:
    """The cross-correlation of the slopes, which wander does not move, over all the leads."""
    reach = round(_MOST_LAG_SECONDS * fs)
    size = fft.next_fast_len(reference.shape[2] + reach, real=True)
    first, second = (
        fft.rfft(np.nan_to_num(np.diff(signal, axis=2, append=np.nan)), size)
        for signal in (reference, candidate)
    )
    products = fft.irfft((first.conj() * second).sum(axis=1), size)
    return products.take(np.arange(-reach, reach + 1), axis=1, mode="wrap")


def _lag_ms(products: np.ndarray, fs: float) -> np.ndarray:
    lags = products.argmax(axis=1) - products.shape[1] // 2
    return np.where(products.max(axis=1) > 0, 1000 * lags / fs, np.nan)


def _errors(totals: Columns) -> Columns:
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        mean = {name: totals[name] / totals["n"] for name in totals if name != "slope_products"}
        variance = _variance(mean["x"], mean["xx"])
        covariance = mean["xy"] - mean["x"] * mean["y"]
        pearson = covariance / np.sqrt(variance) / np.sqrt(_variance(mean["y"], mean["yy"]))
        errors = {
            "rmse_mv": np.sqrt(mean["squared_error"]),
            "mae_mv": mean["absolute_error"],
            "prd_percent": 100 * np.sqrt(mean["squared_error"] / variance),
            "snr_db": 10 * np.log10(variance / mean["squared_error"]),
            "pearson": pearson.clip(-1, 1),
            "dtw_mv": np.sqrt(
                totals["warp_cost"] / np.where(totals["n"], totals["warp_length"], 0)
            ),
        }
        for wave in _WAVES:
            errors[f"{wave}_rmse_mv"] = np.sqrt(
                totals[f"{wave}_squared_error"] / totals[f"{wave}_n"]
            )
        errors["missing_percent"] = 100 * (1 - totals["n"] / totals["n_reference"])
    return errors


def _variance(mean: np.ndarray, mean_square: np.ndarray) -> np.ndarray:
    """NaN for a flat lead, whose variance is only the rounding of its level."""
    variance = mean_square - np.square(mean)
    return np.where(variance > 1e-12 * mean_square, variance, np.nan)
