"""Starting a command and ending it: 0 for success, 1 if a check or some files failed, 2 for bad input."""

import functools
import gc
import io
import os
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from typing import Annotated, Any, NoReturn

import typer

from biocore import __version__, progress
from biocore.cli.groups import with_option_groups
from biocore.cli.terminal import progress_bars, tell
from biocore.errors import describe

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def make_app(name: str, description: str) -> typer.Typer:
    """Return a command with `--version` and plain help, which prints several times sooner than the boxed kind."""
    app = typer.Typer(
        name=name,
        help=description,
        epilog="A research tool, not a medical device. Exit status: 0 done, 1 a check or a file failed, 2 bad input.",
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )

    @app.callback(invoke_without_command=True)
    def root(
        context: typer.Context,
        version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
    ) -> None:
        if version or not context.invoked_subcommand:
            print(f"{name} {__version__}" if version else context.get_help())
            raise typer.Exit

    return app


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command progress bars, one-line warnings, and one line and exit status 2 for bad input."""

    command = with_option_groups(command)

    @functools.wraps(command)
    def run(*args: Any, **kwargs: Any) -> None:
        progress.on_first_compile = lambda: tell(
            "note", "compiling for this processor, which happens once per install"
        )
        try:
            with progress_bars(), warnings.catch_warnings():
                warnings.showwarning = lambda message, *details: tell("warning", message)
                command(*args, **kwargs)
        except BrokenPipeError:
            raise
        except BrokenExecutor:
            tell("error", "a worker process died; add --resume to finish the job")
            raise typer.Exit(FAILED) from None
        except (ValueError, OSError, ImportError, MemoryError) as error:
            tell("error", describe(error))
            raise typer.Exit(BAD_INPUT) from None
        finally:
            progress.on_first_compile = None

    return run


def run(app: typer.Typer) -> NoReturn:
    """Run a command as this process's whole job."""
    # Our own threads fill the cores, and the libraries' idle ones would only slow start-up.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(
            errors="backslashreplace"
        )  # a name that the terminal cannot show is no failure
    sys.setswitchinterval(
        0.0005
    )  # a thread back from a short kernel should not wait 5 ms for one that is parsing
    gc.set_threshold(
        500_000
    )  # imports make 300,000 objects that all survive; sweeping them costs a fifth of start-up
    try:
        status = app(standalone_mode=False)
    except typer.Abort:
        status = INTERRUPTED
    except Exception as error:
        if not hasattr(error, "format_message"):  # typer's usage errors have no public base class
            raise
        tell("error", " ".join(error.format_message().split()))
        status = BAD_INPUT
    gc.freeze()
    sys.exit(status)
