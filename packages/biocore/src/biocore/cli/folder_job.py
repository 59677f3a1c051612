"""A command's run over many files: finding them, reporting on them, resuming, and the exit status."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer

from biocore import progress
from biocore.cli.app import BAD_INPUT, FAILED
from biocore.cli.options import Running
from biocore.cli.terminal import tell
from biocore.errors import InputError
from biocore.io.discovery import find_recordings
from biocore.jobs.checkpoint import Checkpoint
from biocore.jobs.runner import dask_executor, run_job
from biocore.jobs.tasks import File, Outcome, split_into_tasks
from biocore.output.files import remove_drafts
from biocore.parallel import Result, thread_map


def find_inputs(paths: Sequence[str], outputs: Sequence[Path | None] = ()) -> list[str]:
    """Return the recordings to read. An output may not be one of them, nor is an earlier one in a folder read."""
    skipped: list[str] = []
    found, targets = find_recordings(paths, skipped.append), [path for path in outputs if path]
    if skipped:
        tell(
            "note",
            f"left out {len(skipped)} tables that describe WFDB records, such as {skipped[0]}",
        )
    if len({target.resolve() for target in targets}) < len(targets):
        raise InputError("two outputs have the same path")
    for target in targets:
        if target.exists() and (
            same := [name for name in found if name.endswith(target.name) and target.samefile(name)]
        ):
            if _is_recording(same[0]) or len(found) == 1:
                raise InputError(f"{target}: the output would overwrite an input")
            found.remove(same[0])
    return found


def _is_recording(path: str) -> bool:
    """Whether a file in an input folder is anything but a table that one of the commands wrote."""
    with Path(path).open("rb") as file:
        start = file.read(5)
    if start.startswith(b"PAR1"):
        import pyarrow.parquet

        return pyarrow.parquet.read_schema(path).names[0] != "file"
    return start not in (b"file,", b"file\t")


@contextmanager
def folder_job(
    work: Callable[[Sequence[File]], Outcome],
    paths: Sequence[str],
    running: Running,
    outputs: Sequence[Path | None],
    settings: Mapping[str, Any],
) -> Iterator[Iterator[Outcome]]:
    """Yield the outcomes, printing their notes and failures. Write the outputs inside the block.

    If every file fails, iterating ends the command with status 2; if only some, leaving the block ends it with 1.
    """
    targets = [path for path in outputs if path]
    if running.resume and not targets:
        raise InputError("--resume needs the --output of the interrupted job")
    checkpoint = Checkpoint(targets[0], settings, running.resume) if targets else None
    for target in targets:
        remove_drafts(target)
    failures: dict[str, str] = {}
    with dask_executor(running.scheduler) as executor:
        outcomes = run_job(
            work,
            paths,
            n_jobs=running.jobs,
            executor=executor,
            checkpoint=checkpoint,
            processes=True,
        )
        yield (_reported(outcome, failures, len(paths)) for outcome in outcomes)
    if checkpoint:
        checkpoint.remove()
    _exit_if_any(failures, len(paths))


@contextmanager
def each_file(
    work: Callable[[File], Result],
    paths: Sequence[str],
    jobs: int | None,
    failures: dict[str, str] | None = None,
) -> Iterator[Iterator[Result]]:
    """Like `folder_job`, for work whose result is no table and so stays on this machine. It fills `failures`."""
    failed = {} if failures is None else failures

    def attempt(file: File) -> tuple[list[Result], Outcome]:
        with (outcome := Outcome()).attempt(file):
            return [work(file)], outcome
        return [], outcome

    def results() -> Iterator[Result]:
        files = [file for task in split_into_tasks(paths) for file in task]
        for done, (result, outcome) in enumerate(thread_map(attempt, files, jobs), 1):
            _reported(outcome, failed, len(paths))
            progress.report("files", done, len(paths))
            yield from result

    yield results()
    _exit_if_any(failed, len(paths))


def _reported(outcome: Outcome, failures: dict[str, str], n_files: int) -> Outcome:
    for note in outcome.notes:
        tell("warning", note)
    for message in outcome.failures.values():
        tell("error", message)
    failures |= outcome.failures
    if len(failures) == n_files:
        raise typer.Exit(BAD_INPUT)
    return outcome


def _exit_if_any(failures: dict[str, str], n_files: int) -> None:
    if failures:
        tell("note", f"{len(failures)} of {n_files} files failed; the others are done")
        raise typer.Exit(FAILED)
