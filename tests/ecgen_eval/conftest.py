import numpy as np
import pytest

from biocore.leads import STANDARD_LEADS
from biocore.simulation import simulate_ecg
from ecgen_eval import ECGDataset
from ecgen_eval.features import AVAILABLE_BACKENDS, AVAILABLE_FEATURE_GROUPS


@pytest.fixture(scope="session")
def ecg():
    """Ten textbook seconds at 500 Hz: 70 bpm, PR 160, QRS 90 and QT 380 ms."""
    return simulate_ecg()


@pytest.fixture(scope="session")
def twelve():
    """Make a dataset of (12, samples) arrays."""
    return lambda *recordings, fs=500: ECGDataset(np.array(recordings), STANDARD_LEADS, fs)


@pytest.fixture(autouse=True)
def _restore_registries():
    before = [
        (registry, dict(registry)) for registry in (AVAILABLE_BACKENDS, AVAILABLE_FEATURE_GROUPS)
    ]
    yield
    for registry, entries in before:
        registry.clear()
        registry.update(entries)
