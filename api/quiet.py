"""Keeps Beam out of the caller's log and notebook, and leaves both as they were.

Beam calls `logging.basicConfig` and the root logger's module-level functions, which give that logger a handler.
"""

import contextlib
import logging
import os
import threading
from collections.abc import Iterator

_BEAMS_FILES = f"{os.sep}apache_beam{os.sep}"
_LOCK = threading.Lock()
_changes = contextlib.ExitStack()
_users = 0


@contextlib.contextmanager
def quiet_beam() -> Iterator[None]:
    """Several threads may be inside at once. Giving the logger "apache_beam" a level lets Beam's records through."""
    global _users
    with _LOCK:
        if not _users:
            _silence()
            _leave_notebooks_alone()
        _users += 1
    try:
        yield
    finally:
        with _LOCK:
            _users -= 1
            if not _users:
                _changes.close()


class _StandIn(logging.Handler):
    """Does what logging does when there is no handler."""

    def emit(self, record: logging.LogRecord) -> None:
        logger, fallback = logging.getLogger(record.name), logging.lastResort
        while logger.parent and not logger.handlers:
            logger = logger.parent
        if logger.handlers == [self] and fallback and record.levelno >= fallback.level:
            fallback.handle(record)


def _silence() -> None:
    root, beam = logging.getLogger(), logging.getLogger("apache_beam")
    if not root.handlers:
        root.addHandler(stand_in := _StandIn())
        _changes.callback(root.removeHandler, stand_in)
    if beam.level == logging.NOTSET:
        beam.setLevel(logging.CRITICAL)
        _changes.callback(beam.setLevel, logging.NOTSET)
        root.addFilter(_is_not_beams)
        _changes.callback(root.removeFilter, _is_not_beams)


def _leave_notebooks_alone() -> None:
    """Under IPython, Beam would load its interactive mode, which fails without pandas and also with pandas 3.

    It does so for each transform applied to a pipeline, and no option or runner turns that off.
    """
    from apache_beam import pipeline

    _changes.callback(setattr, pipeline, "alter_label_if_ipython", pipeline.alter_label_if_ipython)
    pipeline.alter_label_if_ipython = lambda transform, inputs: None


def _is_not_beams(record: logging.LogRecord) -> bool:
    return _BEAMS_FILES not in record.pathname
