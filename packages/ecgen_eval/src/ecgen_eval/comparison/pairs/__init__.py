"""Signals against their originals: for denoisers, codecs, and the reconstruction of leads."""
