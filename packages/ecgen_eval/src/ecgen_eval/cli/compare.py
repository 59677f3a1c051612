"""`ecgen-eval compare` and `demo`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from biocore.cli import options
from biocore.cli.app import FAILED
from biocore.cli.terminal import say
from biocore.errors import InputError
from ecgen_eval.cli.compare_outputs import Writing, show_findings, show_paired
from ecgen_eval.cli.features import show_features
from ecgen_eval.cli.options import Loading, MaxSamples

if TYPE_CHECKING:
    from ecgen_eval.data.dataset import ECGDataset


@dataclass(frozen=True)
class SyntheticLoading:
    """How to read the generators' files, where that differs from the real ones."""

    synthetic_fs: Annotated[
        float | None, Option(metavar="HZ", help="--fs for the generators only.")
    ] = None
    synthetic_unit: Annotated[
        str | None, Option(metavar="UNIT", help="--unit for the generators only.")
    ] = None
    synthetic_lead_names: Annotated[
        str | None, Option(metavar="I,II,...", help="--lead-names for the generators only.")
    ] = None

    def keywords(self, shared: Loading) -> dict[str, Any]:
        """Return the loaders' options. What is given for both sides only fills in."""
        own = replace(
            shared,
            fs=shared.fs if self.synthetic_fs is None else self.synthetic_fs,
            unit=self.synthetic_unit or shared.unit,
            lead_names=self.synthetic_lead_names or shared.lead_names,
        )
        return own.keywords() | {
            "fill_fs_only": self.synthetic_fs is None,
            "fill_names_only": self.synthetic_lead_names is None,
        }


@dataclass(frozen=True)
class Describing:
    """What else is known about the recordings."""

    train: Annotated[
        str | None, Option(metavar="PATH", help="The training set, to search for copies.")
    ] = None
    labels: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="A table or .npy: once for REAL, then for each SYNTHETIC."),
    ] = None
    label_column: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="By default label, or PTB-XL's superclass. Repeat it for multi-hot columns.",
        ),
    ] = None
    embeddings: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Your own .npy: once for REAL, then for each SYNTHETIC."),
    ] = None

    def check(self, n_sets: int, paired: bool) -> None:
        """Refuse options that do not fit, before anything is read."""
        if paired and (self.train or self.labels or self.embeddings):
            raise InputError("--paired takes no --train, --labels or --embeddings")
        for option, files, counts in (
            ("--labels", self.labels, (1, n_sets)),
            ("--embeddings", self.embeddings, (n_sets,)),
        ):
            if files and len(files) not in counts:
                raise InputError(
                    f"give {option} once for REAL and once for each SYNTHETIC; got {len(files)}"
                )

    def files(self) -> list[Path]:
        """Return the files that the labels and embeddings are read from."""
        from ecgen_eval.data.labels import statements_of

        labels = self.labels or []
        return [*labels, *map(statements_of, labels), *(self.embeddings or [])]

    def keywords(self, sets: list[ECGDataset], max_samples: int | None) -> dict[str, Any]:
        """Return the `labels` and `embeddings` of the real set and of each generator."""
        from ecgen_eval.data.labels import load_labels, load_rows

        paths = self.labels or []
        if len(paths) == 1:
            paths = paths * len(sets)
        columns = self.label_column or None
        column = columns[0] if columns and len(columns) == 1 else columns
        return {
            "labels": [
                load_labels(path, dataset, column, max_samples=max_samples)
                for path, dataset in zip(paths, sets, strict=False)
            ],
            "embeddings": [
                load_rows(path, dataset, max_samples)
                for path, dataset in zip(self.embeddings or [], sets, strict=False)
            ],
        }


def compare(
    real: Annotated[
        str,
        Argument(metavar="REAL", help="Real recordings that the generators were not trained on."),
    ],
    synthetic: Annotated[
        list[str], Argument(metavar="SYNTHETIC...", help="A file or folder for each generator.")
    ],
    writing: Writing,
    describing: Describing,
    loading: Loading,
    synthetic_loading: SyntheticLoading,
    paired: Annotated[
        bool,
        Option(
            "--paired", help="Score each recording against its original in REAL, as for a denoiser."
        ),
    ] = False,
    max_samples: MaxSamples = None,
    fail_on_findings: Annotated[
        bool, Option("--fail-on-findings", help="Exit with 1 if there is any finding.")
    ] = False,
    seed: Annotated[int, Option(metavar="N", min=0, help="Seeds every random draw.")] = 0,
    jobs: options.Jobs = None,
    force: options.Force = False,
) -> None:
    """Say how synthetic ECGs differ from real ones."""
    from biocore.cli.folder_job import find_inputs
    from biocore.cli.outputs import Reads, claim_outputs
    from ecgen_eval.comparison.compare import compare_many
    from ecgen_eval.comparison.pairs.compare import compare_pairs
    from ecgen_eval.data.files import FILL_ONLY
    from ecgen_eval.data.loaders import load_ecg

    describing.check(1 + len(synthetic), paired)
    if paired and fail_on_findings:
        raise InputError("--paired gives errors and no findings, so --fail-on-findings cannot fail")
    training = [describing.train] if describing.train else []
    reads: Reads = [*find_inputs([real, *synthetic, *training]), *describing.files()]
    with claim_outputs(writing.outputs(len(synthetic), paired), reads, force):
        shared = loading.keywords() | FILL_ONLY
        own = synthetic_loading.keywords(loading)
        reference = load_ecg(real, label=real, max_samples=max_samples, **shared)
        sets = [load_ecg(path, label=path, max_samples=max_samples, **own) for path in synthetic]
        if paired:
            results = [compare_pairs(reference, candidate, n_jobs=jobs) for candidate in sets]
            show_paired(results)
            writing.write_paired(results)
            return
        described = describing.keywords([reference, *sets], max_samples)
        train = load_ecg(training, label=describing.train, **shared) if training else None
        comparisons = compare_many(
            reference, sets, train=train, seed=seed, n_jobs=jobs, **described
        )
        show_findings(comparisons)
        writing.write(comparisons)
    if fail_on_findings and any(one.findings for one in comparisons):
        raise typer.Exit(FAILED)


def demo(
    output: Annotated[Path, options.output("the report as .html")] = Path("ecgen-eval-demo.html"),
    force: options.Force = False,
) -> None:
    """Measure simulated ECGs, then catch a faulty generator and write a report."""
    from biocore.cli.outputs import Output, claim_outputs
    from biocore.output.kinds import Kind
    from ecgen_eval.comparison.compare import compare_many
    from ecgen_eval.demo import FAULTS, comparison_sets, examples
    from ecgen_eval.features.extractor import FeatureExtractor

    with claim_outputs([Output(output, [Kind.COMPARISON_REPORT], (".html", ".htm"))], [], force):
        dataset = examples()
        show_features([FeatureExtractor().summarise(dataset).assign(record=dataset.file_names)], [])
        say()
        say(f"A simulated generator with {FAULTS}:")
        real, synthetic, train = comparison_sets()
        comparisons = compare_many(real, [synthetic], train=train)
        show_findings(comparisons)
        Writing(output).write(comparisons)
