"""Vendors' formats: each is a thin adapter around a library, and a row in `biocore.io.formats`."""
