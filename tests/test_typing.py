import os
import subprocess
import sys
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1].glob("packages/*/src")
SCRIPT = """\
import biocore
import biosqi
import ecgen_eval

recording = biocore.read_recording("holter.hea")
biosqi.analyze(recording, threshold=0.7).sample_mask()
biosqi.analyze(recording, threshold="strict")
biosqi.analyze(recording).no_such_member
biocore.read_recording("holter.hea").no_such_member
ecgen_eval.extract_features(recording, lead_for_intervals=2)
biosqi.analyse(recording)
"""


def test_mypy_sees_through_the_lazy_packages_to_a_users_mistakes(here):
    Path("script.py").write_text(SCRIPT)
    # Skipping the libraries keeps this quick; our own signatures are read in full.
    command = ["mypy", "--no-site-packages", "--follow-imports=silent", "--ignore-missing-imports"]
    checked = subprocess.run(
        [sys.executable, "-m", *command, "script.py"],
        env=os.environ | {"MYPYPATH": os.pathsep.join(map(str, SOURCES))},
        capture_output=True,
        text=True,
    )
    errors = [line for line in checked.stdout.splitlines() if ": error:" in line]
    assert {int(error.split(":")[1]) for error in errors} == {7, 8, 9, 10, 11}, checked.stdout
