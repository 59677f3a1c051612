"""`biosqi info`: what was understood of a file."""

from dataclasses import asdict

from biocore.cli import options
from biocore.cli.terminal import say, show_table
from biosqi.cli.options import Reading


def info(paths: options.Paths, reading: Reading) -> None:
    """Show what was understood of a file: channels, types, rates, units, duration and gaps."""
    import pandas as pd

    from biocore import open_recordings
    from biocore.cli.folder_job import each_file, find_inputs
    from biocore.io.overview import overview
    from biocore.jobs.tasks import File, Outcome
    from biosqi.cohort import Settings

    files = find_inputs(paths, list_all=True)
    chosen = Settings(asdict(reading)).for_files(files)

    def describe(file: File, outcome: Outcome) -> tuple[str, pd.DataFrame]:
        parts = open_recordings(file.path, **chosen.reading)
        outcome.warn(file, parts[0].warnings)
        start = parts[0].metadata.get("start_time")
        return f"{file.name}, starting at {start}" if start else file.name, overview(parts)

    with each_file(describe, files, jobs=1) as descriptions:
        for title, table in descriptions:
            say(title)
            show_table(table, decimals=3, most_rows=len(table))
