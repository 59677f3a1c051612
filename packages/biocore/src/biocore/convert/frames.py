"""A pandas Series or DataFrame, read by the same rules as a table in a file."""

import pandas as pd

from biocore.io.contents import Contents, ReadOptions
from biocore.io.table import read_frames


def frame_contents(source: pd.DataFrame | pd.Series, options: ReadOptions) -> Contents:
    """Describe the columns. An index of times counts as a time column."""
    frame = source.to_frame() if isinstance(source, pd.Series) else source
    return read_frames([frame], options)
