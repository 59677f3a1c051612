"""Are the leads the ones that they are said to be, and do they show one heart?"""

from collections.abc import Iterator

import numpy as np

from ecgen_eval.comparison.checks.shares import Trait, compare_shares
from ecgen_eval.comparison.evidence import Evidence, Example, Finding, score
from ecgen_eval.comparison.sets.common_format import lead_rows
from ecgen_eval.comparison.sets.measured_set import MeasuredSet
from ecgen_eval.comparison.topics import Topic

_TOGETHER = "Generate the leads together, and check that saving did not mix up the array's axes."
_FAULTS = {
    "breaks_limb_laws": Trait(
        "leads",
        Topic.LIMB_LAWS,
        "share breaking Einthoven's and Goldberger's laws",
        "have limb leads that do not add up as they must, with III = II - I and so on",
        "Keep only I, II and V1 to V6; the other four are then derived on loading.",
        leads=("I", "II", "III"),
    ),
    "out_of_step": Trait(
        "leads",
        Topic.OUT_OF_STEP,
        "share with leads out of step",
        "have leads that beat at different times",
        _TOGETHER,
        seconds=5,
    ),
    "not_one_heart": Trait(
        "leads",
        Topic.NOT_ONE_HEART,
        "share that no one dipole explains",
        "have leads too unrelated to show one heart",
        _TOGETHER,
    ),
}
_DEAD_LEAD = Trait(
    "leads",
    Topic.DEAD_LEAD,
    "share with a flat or unreadable lead",
    "have a lead that is flat, missing or only noise",
    "If the generator does not make that lead, leave it out of the comparison with --channel.",
)


def lead_faults(real: MeasuredSet, synthetic: MeasuredSet) -> Iterator[Evidence]:
    """Compare the shares that fail each check that the leads allow."""
    for column, trait in _FAULTS.items():
        if column in real.table:
            yield compare_shares(trait, real.table[column], synthetic.table[column])
    if len(real.usable) and len(synthetic.usable):
        trait = _DEAD_LEAD._replace(leads=_least_readable_leads(synthetic))
        yield compare_shares(
            trait, real.usable.table.has_dead_lead, synthetic.usable.table.has_dead_lead
        )


def lead_slips(real: MeasuredSet, synthetic: MeasuredSet) -> Iterator[Evidence]:
    """Report the order and the signs that had to be corrected."""
    names = synthetic.aligned.common.leads
    order = synthetic.aligned.order
    if order:
        stored = [names[row] for row in np.argsort(order)]
        moved = [name for name, is_named in zip(names, stored, strict=True) if name != is_named]
        message = f"The synthetic leads are in another order than named: {', '.join(stored)}"
        advice = "Store them in the order of their names."
        if synthetic.dataset.n_leads == len(names):
            listed = ",".join(_true_names(synthetic, stored))
            advice = f"Give --synthetic-lead-names {listed} (in Python, lead_names)."
        yield _slip(Topic.LEAD_ORDER, "leads out of order", message, advice, moved, real, synthetic)
    signs = synthetic.aligned.signs
    if signs:
        inverted = [name for name, sign in zip(names, signs, strict=True) if sign < 0]
        which = "every lead" if len(inverted) == len(names) else ", ".join(inverted)
        message = f"The synthetic recordings are upside down in {which}"
        advice = f"Multiply {which} by -1."
        yield _slip(Topic.POLARITY, "leads upside down", message, advice, inverted, real, synthetic)


def _true_names(synthetic: MeasuredSet, in_common_order: list[str]) -> list[str]:
    """The dataset may hold its leads in another order than the real set does."""
    rows = lead_rows(synthetic.dataset, synthetic.aligned.common.leads)
    return [in_common_order[k] for k in np.argsort(rows)]


def _slip(
    topic: Topic,
    measure: str,
    message: str,
    advice: str,
    leads: list[str],
    real: MeasuredSet,
    synthetic: MeasuredSet,
) -> Evidence:
    shown = tuple(leads[:3])
    examples = (
        Example("real", _most_typical(real), leads=shown),
        Example("synthetic", _most_typical(synthetic), "as stored", shown, corrected=False),
    )
    size = f"{len(leads)} of {len(synthetic.aligned.common.leads)} leads"
    finding = Finding("leads", message, size=size, advice=advice, examples=examples)
    return Evidence(finding, score(measure, len(leads), 0), topic, certain=True)


def _most_typical(measured: MeasuredSet) -> int:
    beats = np.nan_to_num(measured.median_beats).reshape(len(measured), -1)
    departures = np.abs(beats - np.median(beats, axis=0)).sum(axis=1)
    departures[measured.table.unmeasurable.to_numpy()] = np.inf
    return int(measured.records[departures.argmin()])


def _least_readable_leads(measured: MeasuredSet) -> tuple[str, ...]:
    """The lead whose amplitudes are most often unknown, and the one where they least are."""
    n_unknown = dict.fromkeys(measured.aligned.common.leads, 0)
    for measure, values in zip(measured.measures, measured.values.T, strict=True):
        if measure.lead:
            n_unknown[measure.lead] += int(np.isnan(values).sum())
    ranked = sorted(n_unknown, key=n_unknown.__getitem__)
    return tuple(dict.fromkeys([ranked[-1], ranked[0]]))
