"""The one module that starts processes. None gets a shell, and none outlives its time limit."""

import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
from typing import NamedTuple, Self

from patcher.errors import PatcherError


class Finished(NamedTuple):
    status: int
    stdout: bytes
    stderr: bytes

    @property
    def output(self) -> str:
        return (self.stdout + self.stderr).decode(errors="replace").strip()


class Process:
    """A child that runs in the background. Leaving its `with` stops it and its descendants."""

    def __init__(
        self,
        command: Sequence[str | Path],
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
    ) -> None:
        self._program = Path(command[0]).name
        try:
            self._child = Popen(
                command,
                cwd=cwd,
                env=env,
                stdin=DEVNULL,
                stdout=PIPE,
                stderr=PIPE,
                start_new_session=True,
            )
        except OSError as error:
            cause = f"cannot run {self._program} ({error.strerror}): is it installed?"
            raise PatcherError(cause) from None

    def finish(self, seconds: float) -> Finished:
        try:
            stdout, stderr = self._child.communicate(timeout=seconds)
        except TimeoutExpired:
            raise PatcherError(f"{self._program} was stopped after {seconds:g} s") from None
        return Finished(self._child.returncode, stdout, stderr)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._child, suppress(ProcessLookupError):
            if self._child.returncode is not None:
                return
            if os.name == "posix":
                os.killpg(self._child.pid, signal.SIGKILL)
            else:
                self._child.kill()


def run(command: Sequence[str | Path], *, seconds: float, cwd: Path | None = None) -> Finished:
    with Process(command, cwd=cwd) as process:
        return process.finish(seconds)
