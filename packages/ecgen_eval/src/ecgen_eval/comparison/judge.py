"""Running all the checks on one generator, in their order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ecgen_eval.comparison.checks import memorisation
from ecgen_eval.comparison.checks.classifier import separability
from ecgen_eval.comparison.checks.diversity import diversity
from ecgen_eval.comparison.checks.dynamics import dynamics
from ecgen_eval.comparison.checks.features import distributions, time_scale
from ecgen_eval.comparison.checks.labels import label_fidelity
from ecgen_eval.comparison.checks.leads import lead_faults, lead_slips
from ecgen_eval.comparison.checks.measurability import measurability, sample_size
from ecgen_eval.comparison.checks.scale import normalisation, remaining_gain, scale
from ecgen_eval.comparison.evidence import LEAST_RECORDINGS, Evidence, Finding, score
from ecgen_eval.comparison.result import Comparison
from ecgen_eval.comparison.sets.common_format import AlignedSet, CommonFormat
from ecgen_eval.comparison.sets.corrections import Sample, check_is_in_mv, corrected, take_sample
from ecgen_eval.comparison.sets.measured_set import MeasuredSet, measure_set
from ecgen_eval.comparison.sets.sketches import SketchIndex
from ecgen_eval.comparison.verdict import conclude
from ecgen_eval.data.dataset import ECGDataset

_LEAST_FOR_WAVES = 10
_LEAST_FOR_DISTANCES = 15  # half of them must give each recording five neighbours


@dataclass(frozen=True)
class Reference:
    """All that generators of one format are held against."""

    real: MeasuredSet
    sample: Sample | None
    train: SketchIndex | None


def prepare_reference(
    real: ECGDataset, training: Sequence[ECGDataset], common: CommonFormat, n_jobs: int | None
) -> Reference:
    """Measure the real set, and index the training set if there is one."""
    aligned = AlignedSet(real, common)
    sample = take_sample(aligned)
    check_is_in_mv(sample, "the real set")
    measured = measure_set(aligned, with_sketches=bool(training), n_jobs=n_jobs)
    if not training:
        return Reference(measured, sample, None)
    # The training set often shares the generator's slips, which would hide its copies.
    train = AlignedSet(training[0], common)
    index = SketchIndex.build(corrected(train, take_sample(train), sample), n_jobs)
    return Reference(measured, sample, index)


@dataclass(frozen=True)
class Judge:
    """Runs the checks on one generator, and notes what they had to assume or leave out."""

    rng: np.random.Generator
    n_jobs: int | None
    notes: list[str]

    def compare(
        self, name: str, reference: Reference, synthetic: MeasuredSet, sample: Sample | None
    ) -> Comparison:
        """Return the verdict on a generator, given its measurements and its raw `sample`."""
        real = reference.real
        evidence = [sample_size(real, synthetic), *scale(real, synthetic)]
        evidence += normalisation(reference.sample, sample)
        evidence += lead_slips(real, synthetic)
        synthetic = synthetic.scaled(remaining_gain(real, synthetic))
        self._note_corrections(synthetic.aligned)
        evidence += self._checks(real, synthetic, "the synthetic set")
        if reference.train:
            evidence += memorisation.memorisation(
                real, synthetic, reference.train, self.rng, self.n_jobs
            )
        else:
            self.notes.append("No training set was given, so copies were not looked for.")
        if real.classes is not None:
            copies = [one.row["synthetic_idx"] for one in evidence if one.table == "copies"]
            evidence += label_fidelity(real.usable, synthetic.usable, self.rng)
            evidence += self._per_class(real, synthetic, copies if reference.train else None)
        findings, tables = conclude(evidence)
        train = reference.train.aligned if reference.train else None
        return Comparison(name, findings, tables, self.notes, real, synthetic, train)

    def _checks(self, real: MeasuredSet, synthetic: MeasuredSet, what: str) -> Iterator[Evidence]:
        yield from measurability(real, synthetic)
        yield from lead_faults(real, synthetic)
        n_usable = len(synthetic.usable)
        # The few that are left of a mostly broken set are no fair sample of it.
        is_mostly_broken = n_usable / len(synthetic) < 0.5 * len(real.usable) / len(real)
        if is_mostly_broken or min(n_usable, len(real.usable)) < _LEAST_FOR_WAVES:
            self.notes.append(
                f"Only {n_usable} of {len(synthetic)} recordings in {what}, and {len(real.usable)} "
                "real ones, can be measured throughout, so their waves were not compared."
            )
            return
        real = real.usable
        synthetic = synthetic.usable
        yield from dynamics(real, synthetic)
        yield from time_scale(real, synthetic)
        yield from distributions(real, synthetic, self.rng)
        if min(len(real), len(synthetic)) >= _LEAST_FOR_DISTANCES:
            yield from separability(real, synthetic, self.rng)
            yield from diversity(real, synthetic, self.rng)

    def _per_class(
        self, real: MeasuredSet, synthetic: MeasuredSet, copies: list[int] | None
    ) -> Iterator[Evidence]:
        for name in sorted({*real.class_names, *synthetic.class_names}):
            in_real = real.of_class(name)
            in_synthetic = synthetic.of_class(name)
            if min(len(in_real), len(in_synthetic)) < LEAST_RECORDINGS:
                self.notes.append(
                    f"Class {name} has too few recordings to judge alone: "
                    f"{len(in_real)} real and {len(in_synthetic)} synthetic."
                )
                continue
            evidence = [*scale(in_real, in_synthetic, as_stored=False)]
            evidence += self._checks(in_real, in_synthetic, f"class {name}")
            if copies is not None:
                share = np.isin(in_synthetic.records, copies).mean()
                row = score(memorisation.MEASURE, share, np.nan)
                evidence.append(Evidence(Finding("memorisation", ""), row))
            for one in evidence:
                yield replace(one, finding=replace(one.finding, label=name))

    def _note_corrections(self, synthetic: AlignedSet) -> None:
        if synthetic.gain != 1:
            self.notes.append(
                "Apart from the scale, everything is judged with the synthetic amplitudes times "
                f"{synthetic.gain:.3g}."
            )
        if synthetic.order or synthetic.signs:
            self.notes.append("All else is judged with the synthetic leads put right.")
