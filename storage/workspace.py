"""The folder in which a job keeps its files until it is done."""

import os
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import BinaryIO

from keymatch.storage import files
from keymatch.storage.encoding import digest

WORK_FOLDER = ".keymatch-work"
_CLAIM = "owner"


@dataclass(frozen=True)
class Workspace:
    """Where a job keeps its files until it is done. It belongs to the run that claimed it last."""

    scratch: str
    # Output files wait on the output's own file system, where publishing them moves no data.
    pending: str
    # Tells one launch from the next. A pipeline that claims nothing has none.
    run_id: str | None = field(default=None, compare=False)

    @classmethod
    def of(cls, output: str, temp_location: str | None = None, run_id: str | None = None) -> "Workspace":
        pending = files.join(files.absolute(output), WORK_FOLDER)
        if temp_location is None:
            return cls(pending, pending, run_id)
        scratch = files.join(files.absolute(temp_location), f"{WORK_FOLDER}-{digest(pending)}")
        return cls(scratch, pending, run_id)

    @property
    def output(self) -> str:
        return os.path.dirname(self.pending)

    def owner(self) -> str | None:
        claim = files.read_if_present(files.join(self.pending, _CLAIM))
        return claim.decode() if claim else None

    def claim(self) -> bool:
        """Takes the workspace over, and tells whether it holds the work of an unfinished run."""
        resumes = self.owner() is not None
        if not resumes:  # Anything here is left from a clean-up that was cut short, and may be incomplete.
            self.remove()
        for folder in {self.scratch, self.pending}:
            with files.create(files.join(folder, _CLAIM)) as file:
                file.write(str(self.run_id).encode())
        return resumes

    def create(self, path: str) -> AbstractContextManager[BinaryIO]:
        """A worker that outlives its run fails here, and does not bring a removed workspace back."""
        return files.create(path, make_folder=self.run_id is None)

    def remove(self) -> None:
        files.remove([files.join(self.pending, _CLAIM)])
        for folder in {self.scratch, self.pending}:
            files.remove_folder(folder)
