"""Seeded ECG, PPG, respiration and EEG, and artifacts to add, for demos, tests and training."""

from biocore.simulation.artifacts import ARTIFACTS, add_artifact
from biocore.simulation.ecg import SimulatedECG, simulate_ecg
from biocore.simulation.eeg import EEG_STATES, simulate_eeg
from biocore.simulation.noise import band_noise
from biocore.simulation.ppg import simulate_ppg
from biocore.simulation.respiration import simulate_respiration
from biocore.simulation.rhythm import RHYTHMS

__all__ = [
    "ARTIFACTS",
    "EEG_STATES",
    "RHYTHMS",
    "SimulatedECG",
    "add_artifact",
    "band_noise",
    "simulate_ecg",
    "simulate_eeg",
    "simulate_ppg",
    "simulate_respiration",
]
