"""A leaderboard as people read it: in a terminal, in Markdown and in LaTeX."""

import os
import re
from pathlib import Path

import pandas as pd

from biocore.output import check_output, whole_file, write_table
from ecgen_eval.comparison.ranking import SCORES

LEADERBOARD_SUFFIXES = (".csv", ".tsv", ".md", ".tex")
MEANINGS = {
    "Measurable": "share that beat from start to end",
    "Intervals": "distance, in clinical margins",
    "Amplitudes": "distance, in clinical margins",
    "Classifier AUC": "0.5 if it cannot be told from real",
    "Density": "how typical the recordings are",
    "Coverage": "share of real kinds that occur",
    "MMD": "distance between the whole sets",
    "Fréchet": "the same, as in FID",
    "Label AUC": "how well the classes show",
    "Copied": "share taken from training",
    "Findings": "",
}
_MARK = "ecgen-eval leaderboard: scores with 95% intervals"
_DECIMALS = {"mmd": 3}
_LATEX_ESCAPES = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a row, these would be read as options of the line break before it.
    "[": "{[}",
    "*": "{*}",
}


def write_leaderboard(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a `leaderboard`. The generators' names stay text in every format.

    Args:
        table: As `leaderboard` returns it.
        path: `.csv` or `.tsv` for the numbers; `.md`, or `.tex` with booktabs, for a paper.

    >>> columns = ["generator", "findings", "coverage", "coverage_low", "coverage_high"]
    >>> write_leaderboard(pd.DataFrame([["GAN", "", 0.9, 0.8, 1]], columns=columns), "board.md")
    >>> print(Path("board.md").read_text().splitlines()[-1])
    | GAN | 0.90 (0.80 to 1.00) | none |
    """
    suffix = check_output(Path(path), LEADERBOARD_SUFFIXES)
    if suffix in (".csv", ".tsv"):
        write_table(table, path)
        return
    cells = readable(table)
    text = _markdown(cells) if suffix == ".md" else _latex(cells)
    with whole_file(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """Return a leaderboard as text, with each score and its interval in one cell."""
    cells = {"Generator": table.generator}
    for name, heading in SCORES.items():
        if name in table:
            bounded = table[[name, f"{name}_low", f"{name}_high"]].itertuples(index=False)
            decimals = _DECIMALS.get(name, 2)
            cells[heading] = [_cell(value, low, high, decimals) for value, low, high in bounded]
    cells["Findings"] = table.findings.replace("", "none").str.replace("_", " ")
    return pd.DataFrame(cells)


def _cell(value: float, low: float, high: float, decimals: int) -> str:
    if pd.isna(value):
        return "-"
    return f"{value:z.{decimals}f} ({low:z.{decimals}f} to {high:z.{decimals}f})"


def _markdown(cells: pd.DataFrame) -> str:
    def escaped(name: str) -> str:
        return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", _on_one_line(name))

    rows = cells.assign(Generator=cells.Generator.map(escaped)).to_numpy().tolist()
    lines = [list(cells), ["---"] * len(cells.columns), *rows]
    return f"<!-- {_MARK} -->\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _latex(cells: pd.DataFrame) -> str:
    """Turned, so that it fits a page. pandas' own escaping leaves `<`, `|` and `[` to LaTeX."""
    names = [
        _on_one_line(name).translate(str.maketrans(_LATEX_ESCAPES)) for name in cells.Generator
    ]
    turned = cells.drop(columns="Generator").set_axis(names).T
    return f"% {_MARK}\n" + turned.to_latex(escape=False)


def _on_one_line(name: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", name).split())
