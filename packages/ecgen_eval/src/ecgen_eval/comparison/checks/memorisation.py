"""Which synthetic recordings are copies of training recordings?"""

from collections.abc import Iterator

import numpy as np

from ecgen_eval.comparison.evidence import COPY_ALPHA, Evidence, Example, Finding, score
from ecgen_eval.comparison.sets.measured_set import MeasuredSet
from ecgen_eval.comparison.sets.sketches import Matches, SketchIndex
from ecgen_eval.comparison.statistics import share_p
from ecgen_eval.comparison.topics import Topic

MEASURE = "share copied from training"
_MOST_FOR_CALIBRATION = 5000
_IDENTICAL = 1e-4  # a real recording this close to a training one is that recording
_MOST_DISTANCE = 0.1  # 1 - correlation
_CLOSER_THAN_REAL = 0.4
_ADVICE = "Treat these recordings as patient data. The table of copies gives the source of each."


def memorisation(
    real: MeasuredSet,
    synthetic: MeasuredSet,
    train: SketchIndex,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> Iterator[Evidence]:
    """List the recordings that are far closer to a training one than unseen real ones come."""
    calibration = np.asarray(real.sketches)[rng.permutation(len(real))[:_MOST_FOR_CALIBRATION]]
    unseen = train.search(calibration, n_jobs, ignore_under=_IDENTICAL).distance
    matches = train.search(np.asarray(synthetic.sketches), n_jobs)
    # Among more recordings, one comes close by chance more often.
    for_more_tries = min(1, len(unseen) / len(synthetic)) ** 0.2
    closest_unseen = np.quantile(unseen, 0.005, method="lower")
    limit = min(_MOST_DISTANCE, _CLOSER_THAN_REAL * for_more_tries * closest_unseen)
    is_copy = matches.distance < limit
    is_as_close = unseen < limit
    copies = np.argsort(matches.distance, kind="stable")[: is_copy.sum()].tolist()

    message = (
        f"{len(copies)} of {len(synthetic)} synthetic recordings ({is_copy.mean():.1%}) are copies "
        f"of training recordings, with a correlation over {1 - limit:.3f}; "
        f"{is_as_close.sum() or 'none'} of {len(unseen)} real ones from outside it are as close"
    )
    examples = _examples(matches, copies[0]) if copies else ()
    size = f"{len(copies)} of {len(synthetic)}"
    finding = Finding("memorisation", message, size=size, advice=_ADVICE, examples=examples)
    is_beyond_chance = not is_as_close.any() or share_p(is_as_close, is_copy) < COPY_ALPHA
    row = score(MEASURE, is_copy.mean(), is_as_close.mean(), n_real=len(unseen))
    yield Evidence(finding, row, Topic.COPIES, certain=bool(copies) and is_beyond_chance)
    name = "median correlation with the nearest training recording"
    yield Evidence(finding, score(name, 1 - np.median(matches.distance), 1 - np.median(unseen)))
    for copy in copies:
        source = int(matches.record[copy])
        pair = {
            "synthetic_idx": copy,
            "train_idx": source,
            "synthetic_record": synthetic.dataset.record_name(copy),
            "train_record": train.aligned.dataset.record_name(source),
            "correlation": 1 - float(matches.distance[copy]),
            "shift_seconds": matches.shift[copy],
        }
        yield Evidence(finding, pair, table="copies")


def copy_examples(copy: int, source: int, correlation: float, shift: float) -> tuple[Example, ...]:
    """Return a training recording and its copy, aligned in time."""
    return (
        Example("train", source, start_s=max(shift, 0.0)),
        Example("synthetic", copy, f"correlation {correlation:.3f}", start_s=max(-shift, 0.0)),
    )


def _examples(matches: Matches, copy: int) -> tuple[Example, ...]:
    correlation = 1 - float(matches.distance[copy])
    return copy_examples(copy, int(matches.record[copy]), correlation, float(matches.shift[copy]))
