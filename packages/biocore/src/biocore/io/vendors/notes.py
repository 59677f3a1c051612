"""What a library has to say about a file, collected so that it travels with the recording."""

import logging
import logging.handlers
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

_LOCK = threading.Lock()  # warning filters and log handlers belong to the whole process
_MOST_NOTES = 5
_ABOUT_A_PERSON = re.compile(r"(?i)patient|subject|birth|\bdob\b|\bage\b|physician|technician")


@contextmanager
def library_notes(library: str) -> Iterator[list[str]]:
    """Yield a list that, after the block, holds the `library`'s warnings and logged errors.

    Remarks on the patient's details are left out, since they may quote them.
    """
    notes: list[str] = []
    logger = logging.getLogger(library)
    log = logging.handlers.BufferingHandler(capacity=10_000)
    log.setLevel(logging.ERROR)
    with _LOCK, warnings.catch_warnings(record=True, action="always", category=UserWarning) as seen:
        usual_handlers = logger.handlers  # they would print, without naming the file
        logger.handlers = [log]
        try:
            yield notes
        finally:
            logger.handlers = usual_handlers
    messages = [
        str(warning.message) for warning in seen if isinstance(warning.message, UserWarning)
    ]
    messages += [record.getMessage() for record in log.buffer]
    notes += [text for text in dict.fromkeys(messages) if not _ABOUT_A_PERSON.search(text)]
    del notes[_MOST_NOTES:]
