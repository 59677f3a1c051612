"""Starting a command, and ending it with one line and an exit status that scripts can rely on."""

import functools
import gc
import inspect
import io
import os
import sys
import traceback
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextvars import ContextVar
from typing import Annotated, Any, NoReturn

import typer

from biocore import __version__, progress
from biocore.cli.groups import gather_groups, spread_groups
from biocore.cli.options import Debug
from biocore.cli.terminal import held_notes, printable, progress_bars, release_notes, tell
from biocore.errors import InputError, OptionalDependencyError, describe

FAILED = 1
BAD_INPUT = 2
BUG = 3
INTERRUPTED = 130

debugging = ContextVar("debugging", default=False)

_EPILOG = (
    "A research tool, not a medical device. "
    "Exit status: 0 done, 1 a check or some files failed, 2 bad input, 3 a bug of ours."
)


def make_app(name: str, description: str) -> typer.Typer:
    """Return a command with `--version`, `--debug`, and plain help, which prints the soonest."""
    app = typer.Typer(
        name=name,
        help=description,
        epilog=_EPILOG,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )

    @app.callback(invoke_without_command=True)
    def root(
        context: typer.Context,
        version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
        debug: Debug = False,
    ) -> None:
        debugging.set(debug)
        if version or not context.invoked_subcommand:
            print(f"{name} {__version__}" if version else context.get_help())
            raise typer.Exit

    return app


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    """Give a subcommand `--debug`, progress bars, and one line for each warning or error."""

    @functools.wraps(command)
    def run_command(debug: bool, **given: Any) -> None:
        if debug:
            debugging.set(True)
        progress.on_first_compile = _explain_the_wait
        try:
            with progress_bars(), warnings.catch_warnings():
                warnings.showwarning = lambda message, *_: tell("warning", message)
                command(**gather_groups(command, given))
        except typer.Exit, typer.Abort, typer.BadParameter, BrokenPipeError:
            raise
        except Exception as error:
            held_notes.clear()
            raise typer.Exit(_report(error)) from None
        finally:
            release_notes()
            progress.on_first_compile = None

    # Typer takes a function's options from these two attributes.
    debug = inspect.Parameter(
        "debug", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=Debug
    )
    shown = [*spread_groups(command), debug]
    run_command.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    run_command.__annotations__ = {option.name: option.annotation for option in shown}
    return run_command


def report_bug(trace: str) -> None:
    """Say that an error just printed is ours, with its traceback `trace` under `--debug`."""
    if debugging.get():
        _show_traceback(trace)
    else:
        tell("note", "this is a bug of ours, not a fault in your input; --debug shows where")


def run(app: typer.Typer) -> NoReturn:
    """Run a command as this process's whole job."""
    # Our own threads fill the cores, and the libraries' idle ones would only slow start-up.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for names that it cannot show
    # Imports make 300,000 objects that all survive. Searching them for garbage takes 0.4 s now,
    # and 0.7 s at exit, beside the 1.7 s that a short job needs.
    gc.set_threshold(500_000)
    try:
        status = app(standalone_mode=False)
    except typer.Abort:
        status = INTERRUPTED
    except Exception as error:
        if not hasattr(error, "format_message"):  # typer's usage errors have no public base class
            raise
        tell("error", " ".join(error.format_message().split()))
        status = BAD_INPUT
    gc.freeze()  # skips the search at exit
    sys.exit(status)


def _explain_the_wait() -> None:
    tell("note", "compiling for this processor, which happens once per install")


def _report(error: Exception) -> int:
    """Print an error that ended a command, and return the exit status for it."""
    trace = "".join(traceback.format_exception(error))
    if isinstance(error, BrokenExecutor):
        tell("error", "a worker process died; add --resume to finish the job")
        return FAILED
    if isinstance(error, MemoryError):
        tell("error", "out of memory; try fewer --jobs")
        return FAILED
    tell("error", describe(error))
    if not isinstance(error, InputError | OSError | OptionalDependencyError):
        report_bug(trace)
        return BUG
    if debugging.get():
        _show_traceback(trace)
    return BAD_INPUT


def _show_traceback(trace: str) -> None:
    for line in trace.splitlines():
        print(printable(line), file=sys.stderr)
