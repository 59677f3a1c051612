"""How severe each kind of artifact is."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from biosqi.fusion import FusionModel
    from biosqi.indicators.indicator import IndicatorResult


def attribute_artifacts(
    indicators: Iterable[IndicatorResult], model: FusionModel
) -> dict[str, float]:
    """Return each artifact's severity, from 0 to 1, worst first. These are not probabilities.

    A severity is the mean of (1 - quality) over the artifact's valid indicators, weighted by the
    model's absolute weights (1 for an indicator that the model lacks). An artifact with no valid
    indicator or no weight is left out.
    """
    weights = dict(zip(model.features, map(abs, model.weights), strict=True))
    damage = defaultdict[str, float](float)
    total = defaultdict[str, float](float)
    for indicator in indicators:
        if indicator.valid and indicator.quality is not None:
            damage[indicator.artifact] += weights.get(indicator.name, 1.0) * (1 - indicator.quality)
            total[indicator.artifact] += weights.get(indicator.name, 1.0)
    return worst_first(
        {artifact: damage[artifact] / weight for artifact, weight in total.items() if weight}
    )


def worst_first(severities: Mapping[str, float]) -> dict[str, float]:
    """Sort by falling severity, then by name."""
    return dict(sorted(severities.items(), key=lambda item: (-item[1], item[0])))
