"""From the indicators' qualities to one calibrated score: a logistic sum, then a calibration."""

from biosqi.fusion.fit import fit_fusion_model
from biosqi.fusion.model import FusionModel, FusionOutput, OutdatedModelWarning, load_default_model

__all__ = [
    "FusionModel",
    "FusionOutput",
    "OutdatedModelWarning",
    "fit_fusion_model",
    "load_default_model",
]
