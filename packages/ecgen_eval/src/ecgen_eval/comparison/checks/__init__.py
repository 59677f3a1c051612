"""A file for each question about a generator. Each yields `Evidence`."""
