"""The subcommands that compare sets."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from biocore.cli import options
from biocore.cli.app import FAILED
from biocore.cli.terminal import say
from biocore.errors import InputError
from ecgen_eval.cli.features import show_features
from ecgen_eval.cli.options import Loading, MaxSamples

if TYPE_CHECKING:
    from ecgen_eval.comparison.result import Comparison
    from ecgen_eval.data.dataset import ECGDataset


def compare(
    real: Annotated[
        str,
        Argument(metavar="REAL", help="Real recordings that the generators were not trained on."),
    ],
    synthetic: Annotated[
        list[str], Argument(metavar="SYNTHETIC...", help="A file or folder for each generator.")
    ],
    loading: Loading,
    output: Annotated[
        Path | None, options.output("the report as .html, or the results as .json")
    ] = None,
    json_path: Annotated[
        Path | None, Option("--json", metavar="FILE", help="Also write the results as JSON.")
    ] = None,
    figures: Annotated[
        Path | None, Option(metavar="FOLDER", help="Also write the figures as files.")
    ] = None,
    figure_format: Annotated[Literal["pdf", "svg", "png"], Option(help="Their format.")] = "pdf",
    train: Annotated[
        str | None, Option(metavar="PATH", help="The training set, to search for copies.")
    ] = None,
    labels: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Class labels: once for REAL, then for each SYNTHETIC."),
    ] = None,
    label_column: Annotated[
        str | None, Option(metavar="NAME", help="By default label, or PTB-XL's superclass.")
    ] = None,
    embeddings: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Your own .npy: once for REAL, then for each SYNTHETIC."),
    ] = None,
    synthetic_fs: Annotated[
        float | None, Option(metavar="HZ", help="--fs for the generators only.")
    ] = None,
    synthetic_unit: Annotated[
        str | None, Option(metavar="UNIT", help="--unit for the generators only.")
    ] = None,
    synthetic_lead_names: Annotated[
        str | None, Option(metavar="I,II,...", help="--lead-names for the generators only.")
    ] = None,
    max_samples: MaxSamples = None,
    fail_on_findings: Annotated[
        bool, Option("--fail-on-findings", help="Exit with 1 if there is any finding.")
    ] = False,
    seed: Annotated[int, Option(metavar="N", help="Seeds every random draw.")] = 0,
    jobs: options.Jobs = None,
) -> None:
    """Say how synthetic ECGs differ from real ones."""
    import numpy as np

    from biocore.output import check_output
    from ecgen_eval.comparison.compare import compare_many
    from ecgen_eval.comparison.result import save_comparisons
    from ecgen_eval.data.labels import load_labels

    wants_json = output is not None and check_output(output, (".html", ".htm", ".json")) == ".json"
    labels = labels * (1 + len(synthetic)) if labels and len(labels) == 1 else labels
    for option, files in (("--labels", labels), ("--embeddings", embeddings)):
        if files and len(files) != 1 + len(synthetic):
            raise InputError(
                f"give {option} once for REAL and once for each SYNTHETIC; got {len(files)}"
            )
    theirs = replace(
        loading,
        fs=synthetic_fs or loading.fs,
        unit=synthetic_unit or loading.unit,
        lead_names=synthetic_lead_names or loading.lead_names,
    )
    sets = [
        _load(real, loading, max_samples),
        *(_load(path, theirs, max_samples) for path in synthetic),
    ]
    comparisons = compare_many(
        sets[0],
        sets[1:],
        train=_load(train, loading, None) if train else None,
        labels=[load_labels(path, sets[k], label_column) for k, path in enumerate(labels or ())],
        embeddings=[np.load(path, allow_pickle=False)[:max_samples] for path in embeddings or ()],
        seed=seed,
        n_jobs=jobs,
    )
    _show(comparisons)
    for path in filter(None, (json_path, output if wants_json else None)):
        save_comparisons(comparisons, path)
        say(f"wrote {path}")
    if figures or (output and not wants_json):
        _draw(comparisons, None if wants_json else output, figures, f".{figure_format}")
    if fail_on_findings and any(one.findings for one in comparisons):
        raise typer.Exit(FAILED)


def demo(
    output: Annotated[Path, options.output("the report as .html")] = Path("ecgen-eval-demo.html"),
) -> None:
    """Measure simulated ECGs, then catch a faulty generator and write a report."""
    from biocore.output import check_output
    from ecgen_eval.comparison.compare import compare_many
    from ecgen_eval.demo import FAULTS, comparison_sets, examples
    from ecgen_eval.features.extractor import FeatureExtractor

    check_output(output, (".html", ".htm"))
    dataset = examples()
    show_features([FeatureExtractor().summarise(dataset).assign(record=dataset.file_names)], [])
    say()
    say(f"A simulated generator with {FAULTS}:")
    real, synthetic, train = comparison_sets()
    _show(comparisons := compare_many(real, [synthetic], train=train))
    _draw(comparisons, output)


def _load(path: str, loading: Loading, max_samples: int | None) -> ECGDataset:
    """The sets may differ in rate, so --fs is kept from formats whose header always states one."""
    from biocore.io.discovery import find_recordings
    from biocore.io.formats import format_of
    from ecgen_eval.data.loaders import load_ecg

    has_header = loading.fs and format_of(Path(find_recordings([path])[0])) in (
        "wfdb",
        "edf",
        "dicom",
        "muse",
    )
    return load_ecg(
        path,
        label=path,
        max_samples=max_samples,
        **(replace(loading, fs=None) if has_header else loading).keywords(),
    )


def _show(comparisons: Sequence[Comparison]) -> None:
    for one in comparisons:
        sizes = f"{len(one.synthetic)} synthetic against {len(one.real)} real recordings"
        say(
            f"{one.label}: {sizes}, {len(one.findings) or 'no'} finding{'s' * (len(one.findings) != 1)}"
        )
        for finding in one.findings:
            say(f"  {finding.kind}: {finding.message}")
        for note in one.notes:
            say(f"  note: {note}")


def _draw(
    comparisons: Sequence[Comparison],
    report: Path | None,
    figures: Path | None = None,
    suffix: str = ".pdf",
) -> None:
    from ecgen_eval.plots.report import save_figures, write_report

    if report:
        write_report(comparisons, report)
        say(f"wrote {report}")
    if figures:
        save_figures(comparisons, figures, suffix)
        say(f"wrote the figures to {figures}")
