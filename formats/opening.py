"""Tells a file that cannot be opened just now from one whose content is bad."""

import contextlib
import errno
import os
import stat
from collections.abc import Iterator

from keymatch.formats.records import UNOPENED, UnreadableError
from keymatch.storage import files

NOT_A_FILE = "a pipe, socket or device, not a file; save its content to a file"
# A damaged archive seeks to before its start. The others are faults of the process, which any file would meet.
_NOT_OF_THE_PLACE = (None, errno.EINVAL, errno.EMFILE, errno.ENFILE, errno.ENOMEM)
_HTTP_FAULTS = {403: errno.EACCES, 404: errno.ENOENT}


class UnopenedError(UnreadableError):
    """Nothing is known about the content, and the same file may be readable later."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"{UNOPENED}: {cause}")


@contextlib.contextmanager
def opening(path: str) -> Iterator[None]:
    """Goes around opening and reading. A failing network is passed on, so that the runner tries again."""
    is_local = files.is_local(path)
    try:
        if is_local and not stat.S_ISREG(os.stat(path).st_mode):  # Opening a pipe would wait for a writer.
            raise UnreadableError(NOT_A_FILE)
        yield
    except OSError as error:
        if error.errno not in _NOT_OF_THE_PLACE and (is_local or error.errno in _HTTP_FAULTS.values()):
            raise UnopenedError(os.strerror(error.errno or 0)) from None
        raise
    except Exception as error:  # The clients of S3 and Cloud Storage share no class of errors, only this attribute.
        if not is_local and (number := _HTTP_FAULTS.get(getattr(error, "code", 0))):
            raise UnopenedError(os.strerror(number)) from None
        raise


def is_about_content(error: OSError) -> bool:
    """Arrow and the decompressors report bad data with an OSError that no system call has caused."""
    return type(error) is OSError and error.errno in (None, errno.EINVAL)
