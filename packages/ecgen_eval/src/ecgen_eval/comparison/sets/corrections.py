"""Slips in how a set is stored: its unit, the order of its leads, their signs.

They are found on a sample before anything is measured, and undone, so that one slip gives one
finding and the generator's own faults still show.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize, stats

from biocore.errors import InputError
from biocore.leads import STANDARD_LEADS
from ecgen_eval.comparison.evidence import LEAST_RECORDINGS
from ecgen_eval.comparison.sets.common_format import AlignedSet, coarse
from ecgen_eval.comparison.sets.lead_checks import correlations, leads_with_beats, limb_law_error
from ecgen_eval.data.dataset import lead_key

UNIT_STEP = 1000.0
UNIT_TOLERANCE = 2.0  # a ratio within this factor of a power of 1000 is a slip of the unit
_SAMPLE_SIZE = 128
_PLAUSIBLE_HEIGHT_MV = (0.05, 8.0)
GROSS_RATIO = 4.0
# The RMS difference between two sets' mean correlations of leads. It is 0.05 to 0.16 between
# real sets, even of other hospitals.
_MOST_NATURAL_MISMATCH = 0.2
_SEARCHES = 8
_OPPOSITE = -0.8  # a cosine
_CHEST = STANDARD_LEADS[6:]
_USUAL_ORDERS = (
    STANDARD_LEADS,
    ("I", "II", *_CHEST, "III", "aVR", "aVL", "aVF"),
    ("I", "II", "III", "aVR", "aVF", "aVL", *_CHEST),
    ("I", "II", "III", "aVL", "aVR", "aVF", *_CHEST),
    ("I", "II", "III", "aVL", "aVF", "aVR", *_CHEST),
    ("aVL", "I", "aVR", "II", "aVF", "III", *_CHEST),
    (*_CHEST, *STANDARD_LEADS[:6]),
    tuple(sorted(STANDARD_LEADS)),
)


@dataclass(frozen=True, eq=False)
class Sample:
    """Recordings from all through a set that look like ECGs.

    Attributes:
        records: Their positions.
        leads: Their `coarse` signals.
        normalisation: What all of them have in common that real ECGs do not, if anything.
    """

    records: np.ndarray
    leads: np.ndarray
    normalisation: str | None

    @property
    def height(self) -> float:
        """The typical lead from peak to peak."""
        return float(np.median(np.ptp(self.leads, axis=2).mean(axis=1)))


def take_sample(aligned: AlignedSet) -> Sample | None:
    """Return a sample, or `None` if most of the recordings show no beats."""
    records = np.sort(np.random.default_rng(0).permutation(len(aligned))[:_SAMPLE_SIZE])
    stored = aligned.read_as_stored(records)
    leads = coarse(stored, aligned.dataset.fs)
    is_ecg = leads_with_beats(leads).mean(axis=1) >= 0.5
    if is_ecg.mean() < 0.5:
        return None
    return Sample(records[is_ecg], leads[is_ecg], _normalisation(stored[is_ecg]))


def check_is_in_mv(sample: Sample | None, name: str) -> None:
    """Refuse a reference set whose numbers cannot be millivolts."""
    least, most = _PLAUSIBLE_HEIGHT_MV
    if sample and not least < sample.height < most:
        raise InputError(
            f"the QRS complexes of {name} are {sample.height:.3g} high, which cannot be mV; "
            "give their unit with unit= (--unit), or convert them if their files state a wrong one"
        )


def corrected(synthetic: AlignedSet, sample: Sample | None, real: Sample | None) -> AlignedSet:
    """Return the synthetic set with the slips undone that its `sample` shows against `real`."""
    if sample is None or real is None:
        return synthetic
    synthetic = replace(synthetic, gain=1 / _gross_ratio(sample.height / real.height))
    if min(len(sample.records), len(real.records)) < LEAST_RECORDINGS:
        return synthetic
    names = synthetic.common.leads
    order = _lead_order(sample.leads, real.leads, names)
    in_order = sample.leads[:, order] if order else sample.leads
    return replace(synthetic, order=order, signs=_lead_signs(in_order, real.leads, names))


def unit_slip(ratio: float) -> float | None:
    """Return the power of 1000 that an amplitude ratio is close to, if it is, other than 1."""
    nearest = UNIT_STEP ** round(np.log(ratio) / np.log(UNIT_STEP))
    is_close = 1 / UNIT_TOLERANCE < ratio / nearest < UNIT_TOLERANCE
    return nearest if is_close and nearest != 1 else None


def _gross_ratio(ratio: float) -> float:
    """Lesser ratios are judged later, on the measured waves."""
    if 1 / GROSS_RATIO < ratio < GROSS_RATIO:
        return 1.0
    return unit_slip(ratio) or ratio


def _normalisation(stored: np.ndarray) -> str | None:
    some = stored[: 2 * LEAST_RECORDINGS]
    whole = some[np.isfinite(some).all(axis=(1, 2))]
    if len(whole) < LEAST_RECORDINGS:
        return None
    for part, axis in (("lead", 2), ("recording", (1, 2))):
        highest = whole.max(axis=axis)
        lowest = whole.min(axis=axis)
        sizes = {
            "standard deviation": whole.std(axis=axis),
            "range": highest - lowest,
            "peak": np.maximum(highest, -lowest),
        }
        for name, size in sizes.items():
            if stats.iqr(size) < 0.02 * np.median(size):
                return f"{part} has the same {name}"
    return None


def _lead_order(
    synthetic: np.ndarray, real: np.ndarray, names: Sequence[str]
) -> tuple[int, ...] | None:
    """The order in which the synthetic leads correlate as the real ones do, if not their own."""
    wanted = correlations(real).mean(axis=0)
    stored = correlations(synthetic).mean(axis=0)

    def mismatch(order: Sequence[int]) -> float:
        return float(np.sqrt(np.square(stored[np.ix_(order, order)] - wanted).mean()))

    as_stored = mismatch(range(len(names)))
    if as_stored < _MOST_NATURAL_MISMATCH or len(names) < 3:
        return None
    best = min(_searched_orders(wanted, stored), key=mismatch)
    # Neighbours such as V5 and V6 are easily confused, so a usual order wins a near tie.
    usual = min(_usual_orders(names), key=mismatch, default=best)
    order = usual if mismatch(usual) < 1.25 * mismatch(best) else best
    is_cured = mismatch(order) < min(_MOST_NATURAL_MISMATCH, 0.6 * as_stored)
    return order if is_cured and _keeps_laws(synthetic[:, order], synthetic, names) else None


def _searched_orders(wanted: np.ndarray, stored: np.ndarray) -> Iterator[tuple[int, ...]]:
    options = {"maximize": True, "rng": np.random.default_rng(0)}
    for _ in range(_SEARCHES):
        match = optimize.quadratic_assignment(wanted, stored, "2opt", options)
        yield tuple(match.col_ind.tolist())


def _usual_orders(names: Sequence[str]) -> Iterator[tuple[int, ...]]:
    keys = [lead_key(name) for name in names]
    if len(set(keys) & set(STANDARD_LEADS)) == len(keys):
        for usual in _USUAL_ORDERS:
            stored = [lead for lead in usual if lead in keys]
            yield tuple(stored.index(key) for key in keys)


def _lead_signs(
    synthetic: np.ndarray, real: np.ndarray, names: Sequence[str]
) -> tuple[int, ...] | None:
    """All leads are inverted if their spikes are; one is if its correlations with the rest are."""
    spikes, real_spikes = (_skewness(leads) for leads in (synthetic, real))
    if _cosine(spikes, real_spikes) < _OPPOSITE and np.abs(spikes * real_spikes).mean() > 1:
        return (-1,) * len(names)
    if len(names) < 6:
        return None
    correlation, real_correlation = (
        correlations(leads).mean(axis=0) - np.eye(len(names)) for leads in (synthetic, real)
    )
    signs = np.where(_cosine(correlation, real_correlation) < _OPPOSITE, -1, 1)
    if (signs < 0).any() and _keeps_laws(synthetic * signs[:, None], synthetic, names):
        return tuple(signs.tolist())
    return None


def _skewness(leads: np.ndarray) -> np.ndarray:
    """Each lead's median skewness about zero, where the high-pass has put the baseline."""
    squares = np.square(leads)
    each = (squares * leads).mean(axis=2) / (squares.mean(axis=2) ** 1.5 + 1e-60)
    return np.median(each, axis=0)


def _cosine(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(first, axis=-1) * np.linalg.norm(second, axis=-1)
    return np.vecdot(first, second) / (lengths + 1e-30)


def _keeps_laws(changed: np.ndarray, stored: np.ndarray, names: Sequence[str]) -> bool:
    """A true correction cannot make the limb leads break their laws."""
    before, after = (np.median(limb_law_error(leads, names)) for leads in (stored, changed))
    return bool(after < before + 0.01)
