"""A command's run over many files: finding them, reporting on them, and the exit status."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer

from biocore import progress
from biocore.cli.app import BAD_INPUT, BUG, FAILED, report_bug
from biocore.cli.options import Running
from biocore.cli.outputs import Output, claim_outputs
from biocore.cli.terminal import held_notes, release_notes, tell
from biocore.errors import InputError
from biocore.io.discovery import survey
from biocore.jobs.checkpoint import Checkpoint
from biocore.jobs.runner import Work, dask_executor, run_job
from biocore.jobs.tasks import File, Outcome, files_of, readable
from biocore.parallel import thread_map

_MOST_NAMES_FOR_A_REASON = 50


def find_inputs(paths: Sequence[str], *, list_all: bool = False) -> list[File]:
    """Return the recordings under `paths`, and print the other files with their reasons.

    Args:
        paths: Files, folders and glob patterns.
        list_all: Name every file that is left out, however many share a reason.
    """
    found = survey(paths)
    tell_skipped(found.skipped, list_all)
    return files_of(found)


def tell_skipped(skipped: Mapping[str, str], list_all: bool = False) -> None:
    """Note the files that were left out, in a line for each reason."""
    by_reason = defaultdict(list)
    for name, reason in skipped.items():
        by_reason[reason].append(readable(name))
    for reason, names in by_reason.items():
        shown = names if list_all else names[:_MOST_NAMES_FOR_A_REASON]
        n_more = len(names) - len(shown)
        more = f" and {n_more} more, which biosqi info lists" if n_more else ""
        held_notes.append(f"left out ({reason}): {', '.join(shown)}{more}")


@contextmanager
def folder_job(
    work: Work,
    files: Sequence[File],
    running: Running,
    outputs: Sequence[Output],
    settings: Mapping[str, Any],
    reads: Sequence[Path | None] = (),
) -> Iterator[Iterator[Outcome]]:
    """Yield the outcomes, printing their warnings and failures. Write the outputs in the block.

    If every file fails, iterating ends the command with status 2, so nothing is written. If only
    some do, leaving the block ends it with 1.

    Args:
        work: Turns a few files into an outcome; picklable.
        files: From `find_inputs`.
        running: Where to run, and whether to resume.
        outputs: These are claimed. The checkpoint lies beside the first.
        settings: All that a resumed job must have in common with the first run, as JSON values.
        reads: What is read besides the recordings, such as a model.
    """
    main_output = next((output.path for output in outputs if output.path), None)
    if running.resume and not main_output:
        raise InputError("--resume needs the --output of the interrupted job")
    tally = _Tally(len(files))
    with claim_outputs(outputs, [*files, *reads], running.force):
        checkpoint = Checkpoint(main_output, settings, running.resume) if main_output else None
        with dask_executor(running.scheduler) as executor:
            outcomes = run_job(
                work,
                files,
                n_jobs=running.jobs,
                executor=executor,
                checkpoint=checkpoint,
                processes=True,
            )
            yield map(tally.report, outcomes)
        if checkpoint:
            checkpoint.remove()
    tally.exit_if_any_failed()


@contextmanager
def each_file[Result](
    work: Callable[[File, Outcome], Result],
    files: Sequence[File],
    jobs: int | None,
    failures: dict[str, str] | None = None,
) -> Iterator[Iterator[Result]]:
    """Like `folder_job`, for results that are no tables, and so stay on this machine.

    Args:
        work: Returns a file's result, and gives the reader's warnings to `Outcome.warn`.
        files: From `find_inputs`.
        jobs: Cores to use.
        failures: Receives the message of each file that fails.
    """
    tally = _Tally(len(files), failures)

    def attempt(file: File) -> tuple[list[Result], Outcome]:
        outcome = Outcome()
        with outcome.attempt(file):
            return [work(file, outcome)], outcome
        return [], outcome

    def results() -> Iterator[Result]:
        for n_done, (result, outcome) in enumerate(thread_map(attempt, files, jobs), 1):
            tally.report(outcome)
            progress.report("files", n_done, len(files))
            yield from result

    yield results()
    tally.exit_if_any_failed()


class _Tally:
    """Prints what went wrong in a job, and turns it into the exit status."""

    def __init__(self, n_files: int, failures: dict[str, str] | None = None) -> None:
        self._n_recordings = n_files
        self._failures = {} if failures is None else failures
        self._has_bug = False

    def report(self, outcome: Outcome) -> Outcome:
        tell_skipped(outcome.skipped, list_all=True)
        release_notes()
        for note in outcome.notes:
            tell("warning", note)
        for message in outcome.failures.values():
            tell("error", message)
        if outcome.bugs and not self._has_bug:
            report_bug(outcome.bugs[0])
            self._has_bug = True
        self._failures |= outcome.failures
        self._n_recordings -= len(outcome.skipped)
        if not self._n_recordings:
            raise InputError("none of the files is a recording")
        if len(self._failures) == self._n_recordings:
            raise typer.Exit(BUG if self._has_bug else BAD_INPUT)
        return outcome

    def exit_if_any_failed(self) -> None:
        if self._failures:
            counts = f"{len(self._failures)} of {self._n_recordings}"
            tell("note", f"{counts} files failed; the others are done")
            raise typer.Exit(BUG if self._has_bug else FAILED)
