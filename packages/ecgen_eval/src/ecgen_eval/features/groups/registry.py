"""The registry of feature groups, and choosing among them."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from biocore.errors import InputError
from ecgen_eval.features.groups.amplitudes import Amplitude, Axes, LeadAmplitudes, StExtremes
from ecgen_eval.features.groups.base import FeatureGroup, FunctionFeatureGroup
from ecgen_eval.features.groups.hrv import HeartRateVariability
from ecgen_eval.features.groups.timing import CorrectedQT, Intervals, Rhythm

Function = TypeVar("Function", bound=Callable[..., Any])
Selection = list[tuple[FeatureGroup, tuple[str, ...] | None]]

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
    )
}


def register_feature_group(group: FeatureGroup, overwrite: bool = False) -> FeatureGroup:
    """Add a group to the registry, which puts it among the defaults, and return it."""
    if not group.name:
        raise InputError("a feature group needs a name")
    if group.name in AVAILABLE_FEATURE_GROUPS and not overwrite:
        raise InputError(
            f"the feature group {group.name!r} is already registered; pass overwrite=True to replace it"
        )
    for other in AVAILABLE_FEATURE_GROUPS.values():
        if other.name != group.name and (
            taken := [column for column in group.columns if column in other.columns]
        ):
            raise InputError(f"the column {taken[0]!r} already belongs to the group {other.name!r}")
    AVAILABLE_FEATURE_GROUPS[group.name] = group
    return group


def feature_group(
    name: str, columns: Iterable[str] | None = None, description: str = "", overwrite: bool = False
) -> Callable[[Function], Function]:
    """Return a decorator that registers `function(ctx) -> {column: value}` and leaves it unchanged."""

    def register(function: Function) -> Function:
        register_feature_group(
            FunctionFeatureGroup(name, function, columns, description), overwrite
        )
        return function

    return register


def available_features() -> dict[str, tuple[str, ...]]:
    """Return each registered group's columns."""
    return {name: tuple(group.columns) for name, group in AVAILABLE_FEATURE_GROUPS.items()}


def resolve_features(features: Any = None) -> Selection:
    """Return (group, its chosen columns or `None` for all) for `None`, `"all"`, or names, groups and functions."""
    if features is None or isinstance(features, str | FeatureGroup) or callable(features):
        features = ["all" if features is None else features]
    groups: dict[int, FeatureGroup] = {}
    chosen: dict[int, tuple[str, ...] | None] = {}
    for item in features:
        for group, column in _resolve(item):
            key = id(
                item if isinstance(group, FunctionFeatureGroup) and group.func is item else group
            )
            groups[key], earlier = group, chosen.get(key, ())
            chosen[key] = (
                None
                if column is None or earlier is None
                else tuple(dict.fromkeys([*earlier, column]))
            )
    return [(groups[key], columns) for key, columns in chosen.items()]


def _resolve(item: Any) -> list[tuple[FeatureGroup, str | None]]:
    if isinstance(item, FeatureGroup):
        return [(item, None)]
    if callable(item):
        return [
            (
                FunctionFeatureGroup(
                    getattr(getattr(item, "func", item), "__name__", "function"), item
                ),
                None,
            )
        ]
    groups = AVAILABLE_FEATURE_GROUPS.values()
    found: list[tuple[FeatureGroup, str | None]] = [
        (group, None) for group in groups if item in ("all", group.name)
    ]
    if found := found or [(group, item) for group in groups if item in group.columns]:
        return found
    choices = "; ".join(
        f"{name} ({', '.join(columns[:5])}{', ...' * (len(columns) > 5)})"
        for name, columns in available_features().items()
    )
    raise InputError(f"unknown feature {item!r}; the groups and their columns are {choices}")
