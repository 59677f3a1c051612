"""What the report of a paired comparison shows."""

import numpy as np

from ecgen_eval.comparison.pairs.compare import PairedComparison
from ecgen_eval.plots.comparison.strips import Strip, lead_rows_to_show
from ecgen_eval.plots.paper import BLUE, ORANGE

_SECONDS = 3.0
_SEARCHED_SECONDS = 60.0


def telling_pairs(comparison: PairedComparison) -> dict[str, list[Strip]]:
    """Return, by heading, both strips of the median pair and of the worst one."""
    per_record = comparison.signals.groupby("sample_idx").rmse_mv.mean().reset_index(drop=True)
    ranked = per_record.dropna().sort_values(kind="stable")
    if ranked.empty:
        return {}
    return {
        "A typical pair": _strips(comparison, ranked.index[len(ranked) // 2]),
        "The worst pair": _strips(comparison, ranked.index[-1]),
    }


def _strips(comparison: PairedComparison, record: int) -> list[Strip]:
    """The lead with the largest error, around the largest error of its first minute."""
    reference, candidate, positions, _ = comparison.pairs
    errors = comparison.signals[comparison.signals.sample_idx == positions[record]]
    worst = errors.loc[errors.rmse_mv.idxmax()]
    rows = lead_rows_to_show(reference.lead_names, [worst.lead])
    stop = min(int(reference.lengths[record]), round(_SEARCHED_SECONDS * reference.fs))
    true_lead, lead = (
        one.read(np.array([record]), 0, stop)[0, rows] for one in (reference, candidate)
    )
    n_shown = round(_SECONDS * reference.fs)
    peak = int(np.nan_to_num(np.abs(lead - true_lead)).argmax())
    start_s = int(np.clip(peak - n_shown // 2, 0, max(0, stop - n_shown)) / reference.fs)
    shown = slice(round(start_s * reference.fs), round(start_s * reference.fs) + n_shown)
    titles = (
        f"Reference {reference.record_name(record)}",
        f"Candidate {candidate.record_name(record)}: RMSE {worst.rmse_mv:.3f} mV",
    )
    return [
        Strip(title, signal[:, shown], [worst.lead], reference.fs, start_s, colour)
        for title, signal, colour in zip(titles, (true_lead, lead), (BLUE, ORANGE), strict=True)
    ]
