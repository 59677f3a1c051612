"""Can the recordings be measured, are they in the right unit, and do their leads belong together?"""

from collections.abc import Iterator

import numpy as np

from ecgen_eval.comparison.evidence import Test, mean_difference, score, share_test
from ecgen_eval.comparison.measures import CLINICAL
from ecgen_eval.comparison.profiles import Profile

_GAIN_MARGIN = 1.2
_UNITS = {1: "microvolts taken for millivolts", -1: "volts taken for millivolts"}
_LEAD_CHECKS = {
    "breaks_laws": (
        "share breaking Einthoven's and Goldberger's laws",
        "have limb leads that break Einthoven's and Goldberger's laws",
    ),
    "out_of_step": ("share with leads out of step", "have leads that do not beat at the same time"),
    "not_one_heart": (
        "share that no one dipole explains",
        "have leads too unrelated to show one heart",
    ),
}


def measurability(real: Profile, synthetic: Profile) -> Iterator[Test]:
    """Compare the shares that cannot be measured, are implausible, or have no P waves."""
    pr = real.measures.index(CLINICAL["pr_interval_ms"])
    both = real, synthetic
    faults = {
        ("share that cannot be measured", "cannot be measured (no rate, QRS or QT)", 0.05): [
            ~p["measurable"] for p in both
        ],
        (
            "share outside plausible ranges",
            "have a rate, QRS or QTc outside the plausible range",
            0.05,
        ): [p["implausible"] for p in both],
        ("share without P waves", "have no P waves", 0.1): [
            p["measurable"] & np.isnan(p["values"][:, pr]) for p in both
        ],
    }
    for (measure, wording, margin), (in_real, in_synthetic) in faults.items():
        yield share_test("measurability", measure, in_real, in_synthetic, margin, wording)


def log_sizes(profile: Profile) -> np.ndarray:
    """Return the log of each measured recording's mean QRS height."""
    return np.log(profile["size"][profile["size"] > 0])


def unit_error(real: Profile, synthetic: Profile) -> int:
    """Return by how many factors of 1000 the synthetic amplitudes are too large."""
    sizes = log_sizes(real), log_sizes(synthetic)
    return (
        round((np.median(sizes[1]) - np.median(sizes[0])) / np.log(1000))
        if all(map(len, sizes))
        else 0
    )


def scale(real: Profile, synthetic: Profile) -> Iterator[Test]:
    """Compare the geometric means of the QRS height."""
    sizes = log_sizes(real), log_sizes(synthetic)
    if min(map(len, sizes)) >= 2:
        *logs, p = mean_difference(*sizes)
        ratio, low, high = np.exp(logs)
        message = f"Amplitudes are {ratio:.4g} times the real ones, 95% CI {low:.4g} to {high:.4g}"
        message += (
            f": likely {_UNITS[power]}; give the unit with --unit"
            if (power := unit_error(real, synthetic)) in _UNITS
            else ""
        )
        matters = abs(logs[0]) >= np.log(_GAIN_MARGIN)
        yield score(
            "scale",
            "typical QRS height, mV",
            np.exp(sizes[1].mean()),
            np.exp(sizes[0].mean()),
            p=p,
            matters=matters,
            message=message,
        )


def leads(real: Profile, synthetic: Profile) -> Iterator[Test]:
    """Compare the shares that fail each check of the leads."""
    for name, (measure, wording) in _LEAD_CHECKS.items():
        if name in real.columns:
            yield share_test("leads", measure, real[name], synthetic[name], 0.1, wording)
