"""The heart's vector in the frontal plane, from whichever limb leads there are."""

from collections.abc import Sequence

import numpy as np

from biocore.leads import LIMB_LEADS, standard_lead
from ecgen_eval.features.engine import amplitudes
from ecgen_eval.features.engine.measurement import Measurement

# Where leads I and II point: to the left, and to the feet.
_LEADS_I_AND_II = np.array([[1, 0], [0.5, np.sqrt(0.75)]])
_LEAST_DETERMINANT = 0.01  # under it, the leads lie along one line


def wave_sizes(batch: Measurement) -> np.ndarray:
    """Return the signed size of the typical P, QRS and T in each lead, as (N, 3, leads).

    For P and T it is the area. For the QRS it is the net height, as cardiologists and machines read
    it: the slow end of a bundle branch block has a large area, and would swing the axis round.
    """
    typical = batch.typical_amplitudes
    depths = np.minimum(typical[:, :, amplitudes.Q], typical[:, :, amplitudes.S])
    net_heights = typical[:, :, amplitudes.R] + depths
    p_areas = typical[:, :, amplitudes.P_AREA]
    return np.stack([p_areas, net_heights, typical[:, :, amplitudes.T_AREA]], axis=1)


def lead_directions(lead_names: Sequence[str]) -> np.ndarray:
    """Return where each lead points, as (leads, 2); zero for what is no limb lead."""
    weights = [LIMB_LEADS.get(standard_lead(name) or "", (0, 0)) for name in lead_names]
    return np.array(weights) @ _LEADS_I_AND_II


def frontal_vectors(values: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Return the vectors that best explain (..., leads), by least squares.

    They are complex: the real part points to the left and the imaginary part to the feet, so that
    the angle is the axis. NaN where fewer than two limb leads have a value.
    """
    is_known = np.isfinite(values)
    known = np.where(is_known, values, 0)
    x, y = directions.T
    xx, xy, yy = ((is_known * product).sum(axis=-1) for product in (x * x, x * y, y * y))
    along_x = (known * x).sum(axis=-1)
    along_y = (known * y).sum(axis=-1)
    determinant = xx * yy - xy * xy
    scale = 1 / np.where(determinant > _LEAST_DETERMINANT, determinant, np.nan)
    return (yy * along_x - xy * along_y) * scale + 1j * (xx * along_y - xy * along_x) * scale
