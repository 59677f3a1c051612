"""Install each distribution into clean environments outside the checkout, and use it there."""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]


class Distribution(NamedTuple):
    name: str
    folder: str
    commands: list[str]
    unwanted_modules: list[str]


DISTRIBUTIONS = [
    Distribution("biosignal_tools", ".", ["biosqi", "ecgen-eval"], []),
    Distribution("biosqi", "packages/biosqi", ["biosqi"], ["ecgen_eval", "onnxruntime"]),
    Distribution("ecgen_eval", "packages/ecgen_eval", ["ecgen-eval"], ["biosqi", "plotly"]),
]


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, arguments)], check=True)


def check_install(distribution, requirement, work, subcommand):
    with tempfile.TemporaryDirectory(dir=work) as environment:
        programs = Path(environment, "Scripts" if os.name == "nt" else "bin")
        uv("venv", "--python", sys.executable, environment)
        uv("pip", "install", "--python", environment, *requirement)
        quietly = {"cwd": environment, "check": True, "stdout": subprocess.DEVNULL}
        for command in distribution.commands:
            subprocess.run([programs / command, subcommand], **quietly)
            if subcommand == "demo":
                assert Path(environment, f"{command}-demo.html").stat().st_size
        unwanted = distribution.unwanted_modules
        absent = f"from importlib.util import find_spec; assert not any(map(find_spec, {unwanted}))"
        subprocess.run([programs / "python", "-c", absent], **quietly)
    print("works:", requirement[-1], flush=True)


def check_nothing_is_left_out(wheels):
    """Pages, stubs and models are in the wheels along with the code."""
    packed = {name for wheel in wheels for name in zipfile.ZipFile(wheel).namelist()}
    for source in ROOT.glob("packages/*/src"):
        for path in source.rglob("*"):
            if path.is_file() and "__pycache__" not in path.parts:
                assert path.relative_to(source).as_posix() in packed, path


def local_repository(work):
    """The working tree as a git repository of one commit."""
    generated = shutil.ignore_patterns(".*", "__pycache__", "site", "dist", "node_modules")
    clone = shutil.copytree(ROOT, Path(work, "clone"), ignore=generated)
    settings = ["user.name=check", "user.email=check@example.invalid", "commit.gpgsign=false"]
    git = ["git", *(word for setting in settings for word in ("-c", setting))]
    for command in ("init --quiet", "add .", "commit --quiet --message Check"):
        subprocess.run([*git, *command.split()], cwd=clone, check=True)
    return clone.as_uri()


def main():
    with tempfile.TemporaryDirectory() as work:
        dist = Path(work, "dist")
        url = local_repository(work)
        for folder in ("packages/biocore", *(each.folder for each in DISTRIBUTIONS)):
            uv("build", "--out-dir", dist, ROOT / folder)  # each wheel is built from its sdist
        bundles = set(dist.glob("biosignal_tools-*.whl"))
        check_nothing_is_left_out(bundles)
        check_nothing_is_left_out(set(dist.glob("*.whl")) - bundles)
        for distribution in DISTRIBUTIONS:
            wheel = next(dist.glob(f"{distribution.name}-*.whl"))
            check_install(distribution, ["--find-links", dist, wheel], work, "demo")
            where = "" if distribution.folder == "." else f"#subdirectory={distribution.folder}"
            # The same files as in the wheel, so the slow first run need not be repeated.
            check_install(distribution, [f"git+{url}{where}"], work, "--version")


if __name__ == "__main__":
    main()
