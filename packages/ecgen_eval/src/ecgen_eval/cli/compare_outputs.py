"""What `ecgen-eval compare` prints and writes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from biocore.cli import options
from biocore.cli.terminal import say, show_table
from biocore.errors import InputError

if TYPE_CHECKING:
    from biocore.cli.outputs import Output
    from ecgen_eval.comparison.pairs.compare import PairedComparison
    from ecgen_eval.comparison.result import Comparison

_PAGES = (".html", ".htm")
_TABLES = (".csv", ".tsv")


@dataclass(frozen=True)
class Writing:
    """The files to write."""

    output: Annotated[
        Path | None,
        options.output("the report as .html, the results as .json, or the scores as .csv"),
    ] = None
    json_path: Annotated[
        Path | None, Option("--json", metavar="FILE", help="Also write the results as JSON.")
    ] = None
    leaderboard: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Also write the scores as .csv, .md or .tex; repeat for more."),
    ] = None
    figures: Annotated[
        Path | None, Option(metavar="FOLDER", help="Also write the figures as files.")
    ] = None
    figure_format: Annotated[Literal["pdf", "svg", "png"], Option(help="Their format.")] = "pdf"

    def outputs(self, n_generators: int, paired: bool) -> list[Output]:
        """Return every file that may be written."""
        from biocore.cli.outputs import Output
        from biocore.output.kinds import Kind
        from ecgen_eval.comparison.pairs.summary import SUMMARY_COLUMNS
        from ecgen_eval.comparison.ranking import COLUMNS
        from ecgen_eval.comparison.ranking_text import LEADERBOARD_SUFFIXES

        if paired and (self.leaderboard or self.figures):
            raise InputError("--paired has no --leaderboard or --figures; use -o or --json")
        table = Kind.PAIRED_ERRORS if paired else Kind.LEADERBOARD
        columns = ("candidate", *SUMMARY_COLUMNS) if paired else COLUMNS
        suffixes = (*_PAGES, ".json", *(_TABLES if paired else LEADERBOARD_SUFFIXES))
        kinds = [Kind.COMPARISON_REPORT, Kind.COMPARISON, table]
        return [
            Output(self.output, kinds, suffixes, columns),
            Output(self.json_path, [Kind.COMPARISON]),
            *(
                Output(path, [table], LEADERBOARD_SUFFIXES, columns)
                for path in self.leaderboard or ()
            ),
            *(Output(path, [Kind.FIGURE]) for path in self._figure_paths(n_generators)),
        ]

    def write(self, comparisons: Sequence[Comparison]) -> None:
        """Print the leaderboard of several generators, and write what was asked for."""
        from ecgen_eval.comparison.ranking import leaderboard
        from ecgen_eval.comparison.ranking_text import (
            LEADERBOARD_SUFFIXES,
            readable,
            write_leaderboard,
        )
        from ecgen_eval.comparison.result import save_comparisons

        board_paths = [*self._output_as(LEADERBOARD_SUFFIXES), *(self.leaderboard or ())]
        if board_paths or len(comparisons) > 1:
            board = leaderboard(comparisons)
            say()
            turned = readable(board).drop(columns="Findings").set_index("Generator").T
            show_table(turned.reset_index(names="", allow_duplicates=True))
        for path in board_paths:
            write_leaderboard(board, path)
            say(f"wrote {path}")
        for path in self._json_paths():
            save_comparisons(comparisons, path)
            say(f"wrote {path}")
        self._write_report(comparisons)
        if self.figures:
            from ecgen_eval.plots.report import save_figures

            save_figures(comparisons, self.figures, f".{self.figure_format}")
            say(f"wrote the figures to {self.figures}")

    def write_paired(self, results: Sequence[PairedComparison]) -> None:
        """Write what was asked for."""
        import pandas as pd

        from biocore.output import write_table
        from ecgen_eval.comparison.pairs.compare import save_paired_comparisons

        for path in self._output_as(_TABLES):
            names = [one.label for one in results]
            table = pd.concat([one.summary for one in results], keys=names, names=["candidate"])
            write_table(table.reset_index("candidate"), path)
            say(f"wrote {path}")
        for path in self._json_paths():
            save_paired_comparisons(results, path)
            say(f"wrote {path}")
        self._write_report(results)

    def _write_report(self, results: Sequence[Comparison] | Sequence[PairedComparison]) -> None:
        for path in self._output_as(_PAGES):
            from ecgen_eval.plots.report import write_report

            write_report(results, path)
            say(f"wrote {path}")

    def _output_as(self, suffixes: Sequence[str]) -> list[Path]:
        return [self.output] if self.output and self.output.suffix.lower() in suffixes else []

    def _json_paths(self) -> list[Path]:
        return self._output_as([".json"]) + ([self.json_path] if self.json_path else [])

    def _figure_paths(self, n_generators: int) -> list[Path]:
        if not self.figures:
            return []
        from ecgen_eval.plots.comparison.figures import FIGURE_NAMES

        return [
            self.figures / f"{number}_{name}.{self.figure_format}"
            for number in range(1, n_generators + 1)
            for name in FIGURE_NAMES
        ]


def show_findings(comparisons: Sequence[Comparison]) -> None:
    """Print each generator's findings, with their advice."""
    for one in comparisons:
        count = len(one.findings)
        sizes = f"{len(one.synthetic)} synthetic against {len(one.real)} real recordings"
        say(f"{one.label}: {sizes}, {count or 'no'} finding{'' if count == 1 else 's'}")
        for finding in one.findings:
            held_back = f" (holds back {len(finding.explains)} more)" if finding.explains else ""
            say(f"  {finding.kind}: {finding.message}{held_back}")
            if finding.advice:
                say(f"    {finding.advice}")
        for note in one.notes:
            say(f"  note: {note}")


def show_paired(results: Sequence[PairedComparison]) -> None:
    """Print each candidate's signal errors, and those of the main features."""
    from ecgen_eval.comparison.pairs.summary import MAIN_FEATURES

    for one in results:
        say(f"{one.label}: {len(one.records)} pairs")
        for note in one.notes:
            say(f"  note: {note}")
        is_feature = one.summary.lost_percent.notna()
        say()
        show_table(one.summary.loc[~is_feature, ["measure", "mean", "low", "high"]], decimals=3)
        say()
        main = one.summary[one.summary.measure.isin(MAIN_FEATURES)]
        show_table(main.drop(columns=["n", "low", "high"]), decimals=2)
