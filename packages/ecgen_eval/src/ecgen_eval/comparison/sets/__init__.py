"""Bringing each set to one format, and measuring its recordings."""
