"""Sets of options that several subcommands share, each written once as a dataclass."""

import dataclasses
import inspect
from collections.abc import Callable, Mapping
from typing import Any


def spread_groups(command: Callable[..., None]) -> list[inspect.Parameter]:
    """Return a command's parameters, with the fields of each dataclass in place of it."""
    groups = _groups(command)
    parameters = inspect.signature(command).parameters
    spread = [parameter for name, parameter in parameters.items() if name not in groups]
    for group in groups.values():
        spread += inspect.signature(group).parameters.values()
    return [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in spread]


def gather_groups(command: Callable[..., None], given: Mapping[str, Any]) -> dict[str, Any]:
    """Return a command's arguments, from the values `given` for its spread parameters."""
    arguments = dict(given)
    for name, group in _groups(command).items():
        values = {field.name: arguments.pop(field.name) for field in dataclasses.fields(group)}
        arguments[name] = group(**values)
    return arguments


def _groups(command: Callable[..., None]) -> dict[str, type]:
    return {
        name: parameter.annotation
        for name, parameter in inspect.signature(command).parameters.items()
        if isinstance(parameter.annotation, type) and dataclasses.is_dataclass(parameter.annotation)
    }
