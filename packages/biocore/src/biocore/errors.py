"""The errors and warnings that callers may want to tell apart."""

import importlib
from types import ModuleType


class InputError(ValueError):
    """The user's file or option is at fault. Any other exception is a bug of ours."""


class RecordingWarning(UserWarning):
    """A file was read, but part of it is missing or had to be repaired."""


class OptionalDependencyError(ImportError):
    """A format or feature needs a package that is not installed."""


def require(module: str, purpose: str) -> ModuleType:
    """Import an optional module, or raise `OptionalDependencyError` saying that `purpose` needs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise OptionalDependencyError(
            f"{purpose} needs {package}: pip install {package}", name=package
        ) from error


def describe(error: BaseException) -> str:
    """Return an error as one line for a user."""
    if isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    elif isinstance(error, ValueError | ImportError | OSError):
        text = str(error)
    else:
        text = f"{type(error).__name__}: {error}"
    return " ".join(text.split())
