"""Scoring beats, waves, classes and episodes against annotated records."""
