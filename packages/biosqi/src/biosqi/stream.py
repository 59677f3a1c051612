"""Scoring samples as they arrive."""

from biosqi.analysis.windows import QualityStream, check_settings

__all__ = ["QualityStream", "check_settings"]
