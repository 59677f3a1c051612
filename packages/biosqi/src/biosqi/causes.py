"""Why a window or a stretch of samples is unusable."""

# Results store the index, so a new cause goes at the end.
# The first four are also the marks of single samples.
CAUSES = (
    None,
    "missing_data",
    "flat_line",
    "clipping",
    "too_short",
    "implausible_amplitude",
    "no_signal",
    "baseline_wander",
    "line_noise",
    "muscle_noise",
    "motion",
    "electrode_pop",
    "eye_movement",
    "damped",
    "flush",
    "zeroed",
)
