"""Plain `nox` runs what CI runs. `nox -s bench` and `nox -s lowest` are run by hand."""

import os
from pathlib import Path

import nox

nox.options.default_venv_backend = "uv"
nox.options.reuse_venv = "yes"

ROOT = Path(__file__).resolve().parent
PYPROJECT = nox.project.load_toml(ROOT / "pyproject.toml")
PYTHON = (ROOT / ".python-version").read_text(encoding="utf-8").strip()
NEWEST_PYTHON = "3.15"
WITHOUT_NEWEST_BUILD = ("h5py",)
PYTEST = ("pytest", "-q", "-n", "auto", "--maxprocesses", "4", "--dist", "loadfile")


def group(name: str) -> tuple[str, ...]:
    """Return the requirements of a dependency group."""
    return nox.project.dependency_groups(PYPROJECT, name)


def extras() -> list[str]:
    """Return the requirements of every extra."""
    return PYPROJECT["project"]["optional-dependencies"]["all"]


@nox.session(python=PYTHON)
def lint(session: nox.Session) -> None:
    """Check the style, and that imports point one way."""
    session.install(*group("lint"))
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    sources = os.pathsep.join(map(str, ROOT.glob("packages/*/src")))
    session.run("lint-imports", "--no-cache", env={"PYTHONPATH": sources})


@nox.session(python=PYTHON)
def types(session: nox.Session) -> None:
    """Check the source's types."""
    session.install("-e", ".", *group("types"))
    session.run("mypy")


@nox.session(python=False)
def javascript(session: nox.Session) -> None:
    """Lint the pages' JavaScript, and check its types. This needs Node.js 26."""
    session.run("npm", "ci", "--no-audit", "--no-fund")
    session.run("npm", "run", "check")


@nox.session(python=PYTHON)
def tests(session: nox.Session) -> None:
    """Run the tests and the docstrings' examples; arguments after `--` go to pytest."""
    session.install("--compile-bytecode", "-e", ".[all]", *group("test"))
    session.run(*PYTEST, *session.posargs)


@nox.session(python=NEWEST_PYTHON)
def newest(session: nox.Session) -> None:
    """Test biocore and biosqi on the Python for which onnxruntime has no build yet."""
    installable = [name for name in extras() if not name.startswith(WITHOUT_NEWEST_BUILD)]
    packages = ("-e", "packages/biocore", "-e", "packages/biosqi")
    session.install("--compile-bytecode", "--no-sources", *packages, *installable, *group("test"))
    folders = ("tests/biocore", "tests/biosqi", "packages/biocore/src", "packages/biosqi/src")
    session.run(*PYTEST, *folders, *session.posargs)


@nox.session(python=PYTHON)
def docs(session: nox.Session) -> None:
    """Build the manual into site/, with warnings as errors."""
    session.install(*group("docs"))
    session.run("mkdocs", "build", "--strict", "--config-file", ".mkdocs.yml")


@nox.session(python=PYTHON)
def packaging(session: nox.Session) -> None:
    """Install the bundle and each tool alone, from wheels and a git URL, and run the demos."""
    session.install("uv")
    session.run("python", "tests/packaging/check.py", *session.posargs)


@nox.session(python=PYTHON, reuse_venv=False, default=False)
def lowest(session: nox.Session) -> None:
    """Run the tests on the lowest declared version of each dependency."""
    session.install("--resolution", "lowest-direct", "-e", ".[all]", *group("test"))
    session.run(*PYTEST, *session.posargs)


@nox.session(python=PYTHON, default=False)
def bench(session: nox.Session) -> None:
    """Time every feature beside its peers; arguments after `--` name the sections."""
    session.install("--compile-bytecode", "-e", ".[all]", *group("bench"))
    session.run("python", "-m", "compileall", "-q", "packages")
    session.run("python", "tests/benchmarks/run.py", *session.posargs)
