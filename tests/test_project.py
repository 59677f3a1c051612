import re
import shlex
import tomllib
from pathlib import Path

import pytest

import biocore
import biosqi
import ecgen_eval

ROOT = Path(__file__).resolve().parents[1]
PROJECTS = {
    path.parent.name: tomllib.loads(path.read_text())["project"]
    for path in ROOT.glob("packages/*/pyproject.toml")
}
BUNDLE = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def test_the_bundle_needs_exactly_what_the_packages_do():
    needed = {name for project in PROJECTS.values() for name in project["dependencies"]}
    assert set(BUNDLE["dependencies"]) == needed - {
        f"biocore-signals=={PROJECTS['biocore']['version']}"
    }
    assert all(
        project["optional-dependencies"] == BUNDLE["optional-dependencies"]
        for project in PROJECTS.values()
    )


@pytest.mark.parametrize("package", [biocore, biosqi, ecgen_eval])
def test_versions_agree_and_every_public_name_exists(package):
    assert (
        package.__version__
        == BUNDLE["version"]
        == PROJECTS[package.__name__]["version"].removesuffix("+repo")
    )
    assert all(getattr(package, name) for name in package.__all__)
    assert Path(package.__file__).with_name("py.typed").exists()


@pytest.mark.parametrize("command", ["biosqi", "ecgen-eval"])
def test_version_and_help(run, command):
    assert run(f"{command} --version").out == f"{command} {BUNDLE['version']}\n"
    assert "not a medical device" in run(f"{command} --help").out


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import biosqi.cli, ecgen_eval.cli", ["numpy", "pandas", "numba", "scipy"]),
        (
            "import biosqi; biosqi.analyze(biosqi.Recording(range(999), 99))",
            ["pandas", "scipy.signal", "sklearn", "ecgen_eval"],
        ),
        (
            "import ecgen_eval as e; e.extract_features(e.ECGDataset([[range(999)]], ['II'], 99))",
            ["scipy.signal", "sklearn", "neurokit2", "matplotlib", "biosqi"],
        ),
    ],
)
def test_imports_stay_light(python, code, unwanted):
    assert (
        python(f"{code}; import sys; print([name for name in {unwanted} if name in sys.modules])")
        == "[]\n"
    )


def test_kernels_run_where_no_cache_can_be_written(python):
    code = """
from numba.core import caching
caching.CacheImpl._locator_classes.clear()  # as when the install and home are both read-only
import numpy as np, biocore.dsp
print(biocore.dsp.resample(np.ones(8), 2, 1))
"""
    assert python(code) == "[1. 1. 1. 1.]\n"


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/guides/*.md")), ids=lambda page: page.stem)
def test_the_examples_of_each_guide_run(page, here, python, run):
    """Python blocks run as one program, then the `sh` blocks that start with no comment."""
    blocks = re.findall(r"(?ms)^ *```(python|sh)\n(.*?)^ *```", page.read_text(encoding="utf-8"))
    assert blocks
    python(
        "".join(
            re.sub(r"(?m)^    ", "", code) if code[0] == " " else code
            for kind, code in blocks
            if kind == "python"
        )
    )
    for kind, code in blocks:
        for line in (
            code.replace("\\\n", "").splitlines() if kind == "sh" and code[0] != "#" else ()
        ):
            run(*shlex.split(line, comments=True))
