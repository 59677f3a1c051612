"""Plain `nox` runs what CI runs. `nox -s bench` and `nox -s lowest` are run by hand."""

import os
import tomllib
from pathlib import Path

import nox

nox.options.default_venv_backend = "uv|virtualenv"
nox.options.reuse_venv = "yes"
nox.options.sessions = ["lint", "types", "tests", "docs", "packaging"]

ROOT = Path(__file__).resolve().parent
GROUPS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["dependency-groups"]


@nox.session
def lint(session: nox.Session) -> None:
    """Check the style, and that imports point one way."""
    session.install(*GROUPS["lint"])
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    sources = map(str, ROOT.glob("packages/*/src"))
    session.run("lint-imports", "--no-cache", env={"PYTHONPATH": os.pathsep.join(sources)})


@nox.session
def types(session: nox.Session) -> None:
    """Check the source's types."""
    session.install("-e", ".", *GROUPS["types"])
    session.run("mypy")


@nox.session
def tests(session: nox.Session) -> None:
    """Run the tests; arguments after `--` go to pytest."""
    session.install("-e", ".[all]", *GROUPS["test"])
    session.run(
        "pytest", "-q", "-n", "auto", "--maxprocesses", "4", "--dist", "loadfile", *session.posargs
    )


@nox.session
def docs(session: nox.Session) -> None:
    """Build the manual into site/, with warnings as errors."""
    session.install(*GROUPS["docs"])
    session.run("mkdocs", "build", "--strict", "--config-file", ".mkdocs.yml")


@nox.session
def packaging(session: nox.Session) -> None:
    """Install the bundle and each tool alone, from wheels and from a git URL, and run the demos elsewhere."""
    session.install("uv")
    session.run("python", "tests/packaging/check.py", *session.posargs)


@nox.session(venv_backend="uv", reuse_venv=False)
def lowest(session: nox.Session) -> None:
    """Run the tests on the lowest declared version of each dependency."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pins = [
        name.replace(">=", "==")
        for name in project["dependencies"] + project["optional-dependencies"]["all"]
    ]
    session.install("-e", ".", *pins, *GROUPS["test"])
    session.run("pytest", "-q", "-n", "auto", "--dist", "loadfile", *session.posargs)


@nox.session
def bench(session: nox.Session) -> None:
    """Time every feature beside its peers; arguments after `--` name the sections."""
    session.install("-e", ".[all]", *GROUPS["bench"])
    session.run(
        "python",
        "-m",
        "compileall",
        "-q",
        session.virtualenv.location,
        "packages",
        success_codes=[0, 1],
        silent=True,
    )
    session.run("python", "tests/benchmarks/run.py", *session.posargs)
