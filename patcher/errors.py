"""The two ways in which work stops short: an error of the run, and a declined fix."""

import os


def relative(path: str | os.PathLike[str]) -> str:
    """A path as every message shows it: from the current folder, with forward slashes."""
    return os.path.relpath(path).replace(os.sep, "/")


class PatcherError(Exception):
    """Bad usage or bad input. The run ends with exit 2, and no file has changed."""


class FileError(PatcherError):
    def __init__(self, path: str | os.PathLike[str], cause: str | OSError) -> None:
        if isinstance(cause, OSError):
            cause = cause.strerror or str(cause)
        super().__init__(f"{relative(path)}: {cause}")


class Decline(Exception):
    """A fix cannot be made with certainty. The finding stays, with this reason."""
