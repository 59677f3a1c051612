"""Time every feature: python tests/benchmarks/run.py [SECTION ...]

Run it on an idle machine. Each row gives our time and, where a peer does the same job, how many
times sooner we finish.
"""

import sys
import tempfile
import warnings
from contextlib import chdir

import commands
import features
import quality
import readers
import viewer

SECTIONS = {
    "quality": quality.scoring,
    "outputs": quality.outputs,
    "features": features.extraction,
    "rhythms": features.rhythms,
    "comparisons": features.comparisons,
    "readers": readers.reading,
    "commands": commands.small,
    "first-run": commands.first_run,
    "long": commands.long_recordings,
    "cohort": commands.many_files,
    "compare": commands.large_comparison,
    "viewer": viewer.day,
    "viewer-memory": viewer.ten_days,
}


def main():
    unknown = set(sys.argv[1:]) - set(SECTIONS)
    if unknown:
        sys.exit(f"no section {unknown.pop()!r}; the sections are {', '.join(SECTIONS)}")
    warnings.simplefilter("ignore")
    for name in sys.argv[1:] or SECTIONS:
        print(f"\n{name}")
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for case, seconds, remark in SECTIONS[name]():
                time = f"{seconds:8.2f} s " if seconds >= 1 else f"{1000 * seconds:8.2f} ms"
                print(f"  {case:62}{time}  {remark}", flush=True)


if __name__ == "__main__":
    main()
