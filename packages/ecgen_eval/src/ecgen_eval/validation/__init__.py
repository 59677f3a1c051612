"""Scoring a backend against annotated records."""
