"""Set-up for the examples in the docstrings."""

from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Let an example write files under plain names."""
    monkeypatch.chdir(tmp_path)
