"""Beat classes and episodes: `describe` reads each block, and `classify` whole recordings."""

from ecgen_eval.features.classification.classifying import classify
from ecgen_eval.features.classification.describing import describe

__all__ = ["classify", "describe"]
