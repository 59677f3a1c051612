"""The one measurement behind every table: beats, their classes and amplitudes, and episodes."""
