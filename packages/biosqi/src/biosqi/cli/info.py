"""`biosqi info`: what was understood of a file."""

from dataclasses import asdict

from biocore.cli import options
from biocore.cli.terminal import say, show_table, tell
from biosqi.cli.options import Reading


def info(paths: options.Paths, reading: Reading) -> None:
    """Show what was understood of a file: channels, types, rates, units, duration and gaps."""
    from biocore import open_recordings
    from biocore.cli.folder_job import each_file, find_inputs
    from biocore.io.overview import overview

    with each_file(
        lambda file: (file.name, open_recordings(file.path, **asdict(reading))),
        find_inputs(paths),
        1,
    ) as files:
        for name, parts in files:
            table = overview(parts)
            start = parts[0].metadata.get("start_time")
            say(f"{name}, starting at {start}" if start else name)
            show_table(table, decimals=3, most_rows=len(table))
            for warning in parts[0].metadata.get("warnings", ()):
                tell("warning", f"{name}: {warning}")
