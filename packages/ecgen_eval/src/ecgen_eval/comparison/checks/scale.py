"""Are the amplitudes as large as real ones?"""

from collections.abc import Iterator

import numpy as np

from biocore.units import millivolts_per
from ecgen_eval.comparison.checks.picking import telling_rows
from ecgen_eval.comparison.evidence import Evidence, Example, Finding, score
from ecgen_eval.comparison.sets.corrections import Sample, unit_slip
from ecgen_eval.comparison.sets.measured_set import MeasuredSet
from ecgen_eval.comparison.statistics import Difference, mean_difference
from ecgen_eval.comparison.topics import Topic

_GAIN_MARGIN = 1.2
_BEYOND_DOUBT = 1e-5  # a p that survives any correction
_UNITS = {"nV": "nanovolts", "uV": "microvolts", "mV": "millivolts", "V": "volts"}
_MEASURE = "typical QRS height, mV"


def scale(
    real: MeasuredSet, synthetic: MeasuredSet, *, as_stored: bool = True
) -> Iterator[Evidence]:
    """Compare the geometric means of the QRS height, `as_stored` or after the corrections."""
    gain = synthetic.aligned.gain if as_stored else 1.0
    difference = _log_ratio(real, synthetic, "qrs_height")
    if difference is None:
        if gain != 1:
            message = f"Amplitudes are about {1 / gain:.4g} times the real ones"
            finding = _finding(message, 1 / gain, synthetic, ())
            yield Evidence(finding, score(_MEASURE, np.nan, np.nan), Topic.UNIT, certain=True)
        return
    ratio, low, high = np.exp([difference.value, difference.low, difference.high]) / gain
    message = f"Amplitudes are {_rounded(ratio)} times the real ones"
    message += f", 95% CI {_rounded(low)} to {_rounded(high)}"
    real_height = np.exp(_log_heights(real, "qrs_height").mean())
    yield Evidence(
        _finding(message, ratio, synthetic, _examples(real.usable, synthetic.usable, gain)),
        score(_MEASURE, ratio * real_height, real_height),
        Topic.GAIN if gain == 1 else Topic.UNIT,
        p=difference.p,
        matters=_is_of_whole_beat(real, synthetic, difference),
        certain=gain != 1,
    )


def remaining_gain(real: MeasuredSet, synthetic: MeasuredSet) -> float:
    """Return what brings the synthetic amplitudes to the real ones; 1 unless beyond doubt."""
    difference = _log_ratio(real, synthetic, "qrs_height")
    if difference is None or difference.p > _BEYOND_DOUBT:
        return 1.0
    return float(np.exp(-difference.value)) if _is_of_whole_beat(real, synthetic, difference) else 1


def normalisation(real: Sample | None, synthetic: Sample | None) -> Iterator[Evidence]:
    """Say so if the synthetic recordings were each brought to one size, and the real ones not."""
    if real is None or synthetic is None or real.normalisation or not synthetic.normalisation:
        return
    finding = Finding(
        "scale",
        f"The synthetic recordings are normalised: every {synthetic.normalisation}",
        size="all recordings",
        advice="Undo the normalisation to get mV, or normalise the real set in the same way.",
        examples=(
            Example("real", int(real.records[0])),
            Example("synthetic", int(synthetic.records[0])),
        ),
    )
    yield Evidence(finding, score("normalised", 1, 0), Topic.NORMALISED, certain=True)


def _log_heights(measured: MeasuredSet, column: str) -> np.ndarray:
    heights = measured.usable.table[column].to_numpy()
    return np.log(heights[heights > 0])


def _log_ratio(real: MeasuredSet, synthetic: MeasuredSet, column: str) -> Difference | None:
    in_real, in_synthetic = (_log_heights(measured, column) for measured in (real, synthetic))
    if min(len(in_real), len(in_synthetic)) < 2:
        return None
    return mean_difference(in_real, in_synthetic)


def _is_of_whole_beat(real: MeasuredSet, synthetic: MeasuredSet, qrs: Difference) -> bool:
    """A gain moves the T wave too. A QRS that is small alone is a fault of shape."""
    t_wave = _log_ratio(real, synthetic, "t_height")
    is_large = abs(qrs.value) >= np.log(_GAIN_MARGIN)
    return bool(is_large and t_wave and t_wave.value / qrs.value > 0.4)


def _finding(
    message: str, ratio: float, synthetic: MeasuredSet, examples: tuple[Example, ...]
) -> Finding:
    advice = _advice(ratio, synthetic.dataset.assumed_unit)
    size = f"{_rounded(ratio)} times"
    return Finding("scale", message, size=size, advice=advice, examples=examples)


def _advice(ratio: float, assumed_unit: str | None) -> str:
    slip = unit_slip(ratio)
    if slip is None:
        return (
            "That is no slip of the unit. Check the gain, and that any scaling for training "
            "was undone."
        )
    if assumed_unit is None:
        return (
            "The synthetic files state a unit that their numbers do not have. Correct it there, "
            f"or multiply them by {1 / slip:g}."
        )
    true_millivolts = (millivolts_per(assumed_unit) or 1.0) / slip
    for unit, name in _UNITS.items():
        if np.isclose(millivolts_per(unit) or 0.0, true_millivolts, atol=0):
            return (
                f"The synthetic numbers look like {name}, but were read as {assumed_unit}. "
                f'Give --synthetic-unit {unit}, or in Python as_dataset(..., unit="{unit}").'
            )
    return f"Multiply the synthetic numbers by {1 / slip:g}."


def _examples(real: MeasuredSet, synthetic: MeasuredSet, gain: float) -> tuple[Example, ...]:
    real_heights = real.table.qrs_height.to_numpy()
    stored_heights = synthetic.table.qrs_height.to_numpy() / gain
    real_row, row, _ = telling_rows(np.log1p(real_heights), np.log1p(stored_heights))
    return (
        Example("real", int(real.records[real_row]), f"QRS {_rounded(real_heights[real_row])} mV"),
        Example(
            "synthetic",
            int(synthetic.records[row]),
            f"QRS {_rounded(stored_heights[row])} mV",
            corrected=False,
        ),
    )


def _rounded(number: float) -> str:
    return np.format_float_positional(number, 3, fractional=False, trim="-")
