"""The registry of feature groups, and choosing among them."""

from collections.abc import Callable, Iterable
from typing import Any

from biocore.errors import InputError
from ecgen_eval.features.groups.amplitudes import Amplitude, LeadAmplitudes, StExtremes
from ecgen_eval.features.groups.axes import Axes
from ecgen_eval.features.groups.base import FeatureGroup, FunctionFeatureGroup, without_partial
from ecgen_eval.features.groups.ectopy import Ectopy
from ecgen_eval.features.groups.hrv import HeartRateVariability
from ecgen_eval.features.groups.hrv_frequency import FrequencyDomain
from ecgen_eval.features.groups.hrv_nonlinear import Nonlinear
from ecgen_eval.features.groups.timing import CorrectedQT, Intervals, Rhythm

type Selection = list[tuple[FeatureGroup, tuple[str, ...] | None]]

AVAILABLE_FEATURE_GROUPS: dict[str, FeatureGroup] = {
    group.name: group()
    for group in (
        Rhythm,
        Intervals,
        HeartRateVariability,
        Amplitude,
        CorrectedQT,
        Axes,
        StExtremes,
        LeadAmplitudes,
        Ectopy,
        FrequencyDomain,
        Nonlinear,
    )
}
_COLUMNS_TO_LIST = 5  # per group, in an error


def register_feature_group(group: FeatureGroup, overwrite: bool = False) -> FeatureGroup:
    """Add a group to the registry, which puts it among the defaults, and return it.

    Args:
        group: With a name, and columns that no other group has.
        overwrite: Whether it may replace a group of that name.

    >>> register_feature_group(Rhythm(), overwrite=True).name
    'rhythm'
    """
    if not group.name:
        raise InputError("a feature group needs a name")
    if group.name in AVAILABLE_FEATURE_GROUPS and not overwrite:
        raise InputError(
            f"the feature group {group.name!r} is already registered; "
            "pass overwrite=True to replace it"
        )
    for other in AVAILABLE_FEATURE_GROUPS.values():
        taken = [column for column in group.columns if column in other.columns]
        if taken and other.name != group.name:
            raise InputError(f"the column {taken[0]!r} already belongs to the group {other.name!r}")
    AVAILABLE_FEATURE_GROUPS[group.name] = group
    return group


def feature_group[Function: Callable[..., Any]](
    name: str, columns: Iterable[str] | None = None, description: str = "", overwrite: bool = False
) -> Callable[[Function], Function]:
    """Return a decorator that registers `function(ctx) -> {column: value}` and leaves it unchanged.

    The arguments are those of `FunctionFeatureGroup` and `register_feature_group`.

    >>> @feature_group("count", columns=["beats"])
    ... def count(ctx):
    ...     return {"beats": ctx.n_beats}
    >>> AVAILABLE_FEATURE_GROUPS.pop("count").columns
    ('beats',)
    """

    def register(function: Function) -> Function:
        group = FunctionFeatureGroup(name, function, columns, description)
        register_feature_group(group, overwrite)
        return function

    return register


def available_features() -> dict[str, tuple[str, ...]]:
    """Return each registered group's columns.

    >>> available_features()["rhythm"]
    ('rr_mean_ms', 'rr_std_ms', 'hr_bpm')
    """
    return {name: tuple(group.columns) for name, group in AVAILABLE_FEATURE_GROUPS.items()}


def resolve_features(features: Any = None) -> Selection:
    """Return the chosen groups, each with its chosen columns or `None` for all of them.

    Args:
        features: `None` or `"all"`, or one or many of: a group's name, a column's name, a
            `FeatureGroup`, a function. A whole group wins over its single columns.

    >>> [(group.name, columns) for group, columns in resolve_features(["hr_bpm", "hrv"])]
    [('rhythm', ('hr_bpm',)), ('hrv', None)]
    """
    if features is None:
        features = "all"
    if isinstance(features, str | FeatureGroup) or callable(features):
        features = [features]
    chosen: dict[int, tuple[FeatureGroup, tuple[str, ...] | None]] = {}
    for item in features:
        for group, column in _resolve(item):
            is_plain_function = callable(item) and group is not item
            key = id(item if is_plain_function else group)
            _, earlier = chosen.get(key, (group, ()))
            if column is None or earlier is None:
                chosen[key] = (group, None)
            elif column not in earlier:
                chosen[key] = (group, (*earlier, column))
    return list(chosen.values())


def _resolve(item: Any) -> list[tuple[FeatureGroup, str | None]]:
    """The groups that one item stands for, each with the column that it names, if any."""
    if isinstance(item, FeatureGroup):
        return [(item, None)]
    if callable(item):
        name = getattr(without_partial(item), "__name__", "function")
        return [(FunctionFeatureGroup(name, item), None)]
    groups = AVAILABLE_FEATURE_GROUPS.values()
    whole = [group for group in groups if item in ("all", group.name)]
    if whole:
        return [(group, None) for group in whole]
    owners = [group for group in groups if item in group.columns]
    if owners:
        return [(group, item) for group in owners]
    choices = "; ".join(map(_with_first_columns, groups))
    raise InputError(f"unknown feature {item!r}; the groups and their columns are {choices}")


def _with_first_columns(group: FeatureGroup) -> str:
    listed = list(group.columns[:_COLUMNS_TO_LIST])
    if len(group.columns) > _COLUMNS_TO_LIST:
        listed.append("...")
    return f"{group.name} ({', '.join(listed)})"
