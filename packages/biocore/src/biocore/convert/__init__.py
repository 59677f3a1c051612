"""Recordings from whatever holds them: a path, an array, a table, or another library's object."""

from biocore.convert.sources import Source, as_recording, as_recordings

__all__ = ["Source", "as_recording", "as_recordings"]
