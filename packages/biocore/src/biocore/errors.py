"""The errors and warnings that callers may want to tell apart."""

import importlib
from types import ModuleType


class InputError(ValueError):
    """The user's file or option is at fault. Any other exception is a bug of ours.

    >>> issubclass(InputError, ValueError)
    True
    """


class NoWaveformError(InputError):
    """The file is sound, but is no recording: a list of subjects, beat intervals or annotations.

    >>> issubclass(NoWaveformError, InputError)
    True
    """


class RecordingWarning(UserWarning):
    """A file was read, but part of it is missing or had to be repaired.

    >>> import warnings
    >>> with warnings.catch_warnings(action="error", category=RecordingWarning):
    ...     pass  # whatever is read here must be whole
    """


class OptionalDependencyError(ImportError):
    """A format or feature needs a package that is not installed; `name` says which.

    >>> OptionalDependencyError("reading XDF needs pyxdf", name="pyxdf").name
    'pyxdf'
    """


def require(module: str, purpose: str, *, package: str | None = None) -> ModuleType:
    """Import an optional `module`, or say that `purpose` needs its `package`.

    >>> require("json", "an example").__name__
    'json'
    """
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = package or module.partition(".")[0]
        message = f"{purpose} needs {package}: pip install {package}"
        raise OptionalDependencyError(message, name=package) from error


def describe(error: BaseException) -> str:
    """Return an `error` as one line for a user.

    >>> describe(FileNotFoundError(2, "No such file", "night.edf"))
    'night.edf: No such file'
    """
    if isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    elif isinstance(error, ValueError | ImportError | OSError):
        text = str(error)
    else:
        text = f"{type(error).__name__}: {error}"
    return " ".join(text.split())
