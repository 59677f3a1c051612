"""Install each distribution into clean environments outside the checkout, and run its demo there."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Per distribution: its folder, its commands, and the modules that it must not bring in.
DISTRIBUTIONS = {
    "biosignal_tools": (".", ["biosqi", "ecgen-eval"], []),
    "biosqi": ("packages/biosqi", ["biosqi"], ["ecgen_eval", "neurokit2"]),
    "ecgen_eval": ("packages/ecgen_eval", ["ecgen-eval"], ["biosqi", "plotly"]),
}


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, arguments)], check=True)


def check(name, requirement, work):
    _, commands, unwanted = DISTRIBUTIONS[name]
    with tempfile.TemporaryDirectory(dir=work) as environment:
        programs = Path(environment, "Scripts" if os.name == "nt" else "bin")
        uv("venv", "--python", sys.executable, environment)
        uv("pip", "install", "--python", environment, *requirement)
        for command in commands:
            subprocess.run(
                [programs / command, "demo"], cwd=environment, check=True, stdout=subprocess.DEVNULL
            )
            assert Path(environment, f"{command}-demo.html").stat().st_size
        absent = f"from importlib.util import find_spec; assert not any(map(find_spec, {unwanted}))"
        subprocess.run([programs / "python", "-c", absent], cwd=environment, check=True)
    print("works:", requirement[-1], flush=True)


def local_repository(work):
    """The working tree as a git repository of one commit."""
    clone = shutil.copytree(
        ROOT,
        Path(work, "clone"),
        ignore=shutil.ignore_patterns(".*", "__pycache__", "site", "dist"),
    )
    identity = [
        "-c",
        "user.name=check",
        "-c",
        "user.email=check@example.invalid",
        "-c",
        "commit.gpgsign=false",
    ]
    for command in (
        ["init", "--quiet"],
        ["add", "."],
        [*identity, "commit", "--quiet", "--message", "Check"],
    ):
        subprocess.run(["git", *command], cwd=clone, check=True)
    return clone.as_uri()


def main():
    with tempfile.TemporaryDirectory() as work:
        dist, url = Path(work, "dist"), local_repository(work)
        for folder in ("packages/biocore", *(folder for folder, _, _ in DISTRIBUTIONS.values())):
            uv("build", "--out-dir", dist, ROOT / folder)  # each wheel is built from its sdist
        for name, (folder, _, _) in DISTRIBUTIONS.items():
            check(name, ["--find-links", dist, *dist.glob(f"{name}-*.whl")], work)
            check(name, [f"git+{url}" + f"#subdirectory={folder}" * (folder != ".")], work)


if __name__ == "__main__":
    main()
