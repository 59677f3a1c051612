"""Beats, episodes, totals and trends of strips and Holter recordings."""

from ecgen_eval.rhythm.analysis import Rhythm, analyze_rhythm
from ecgen_eval.rhythm.tables import EPISODE_KINDS

__all__ = ["EPISODE_KINDS", "Rhythm", "analyze_rhythm"]
