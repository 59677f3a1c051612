"""Synthetic ECGs against real ones.

`sets` brings the recordings to one format and measures them, `checks` turns the measurements into
evidence, and `verdict` keeps the causes among it. `pairs` is for signals that have an original.
"""
