"""The one module that starts processes. None gets a shell, and none outlives its time limit."""

import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired, call
from threading import Thread
from typing import IO, NamedTuple, Self

from patcher.errors import PatcherError


class NotInstalled(PatcherError):
    pass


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
        has_input: bool = False,
    ) -> None:
        self._program = Path(command[0]).name
        self._stderr_reader: Thread | None = None
        self._stderr = b""
        try:
            self._child = Popen(
                command,
                cwd=cwd,
                env=env,
                stdin=PIPE if has_input else DEVNULL,
                stdout=PIPE,
                stderr=PIPE,
                start_new_session=True,
            )
        except OSError as error:
            cause = f"cannot run {self._program} ({error.strerror}): is it installed?"
            raise NotInstalled(cause) from None

    def ask(self, question: bytes) -> IO[bytes]:
        """Send a line to a child that answers as it goes, and return the child's stdout."""
        assert self._child.stdin and self._child.stdout
        if stderr := self._child.stderr:
            # Nobody else reads it between the answers, and a full pipe would stop the child.
            self._child.stderr = None
            self._stderr_reader = Thread(target=self._read_stderr, args=[stderr], daemon=True)
            try:
                self._stderr_reader.start()
            except RuntimeError as error:  # no memory for its stack, or too many processes
                raise PatcherError(f"cannot read from {self._program}: {error}") from None
        with suppress(BrokenPipeError):  # it has ended, and the empty answer will say so
            self._child.stdin.write(question + b"\n")
            self._child.stdin.flush()
        return self._child.stdout

    def _read_stderr(self, stream: IO[bytes]) -> None:
        with stream:
            self._stderr = stream.read()

    def finish(self, seconds: float, stdin: bytes | None = None) -> Finished:
        try:
            stdout, stderr = self._child.communicate(stdin, timeout=seconds)
        except TimeoutExpired:
            raise PatcherError(f"{self._program} was stopped after {seconds:g} s") from None
        if self._stderr_reader:
            self._stderr_reader.join(seconds)
            stderr = self._stderr
        return Finished(self._child.returncode, stdout, stderr)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        # For a group whose only process has ended, Linux says ESRCH and macOS says EPERM.
        with self._child, suppress(ProcessLookupError, PermissionError):
            if self._child.returncode is not None:
                return
            if hasattr(os, "killpg"):
                os.killpg(self._child.pid, signal.SIGKILL)
            else:  # Windows. Killing only `mvn.cmd` would leave its JVM running.
                with suppress(OSError):
                    tree = ["taskkill", "/F", "/T", "/PID", str(self._child.pid)]
                    call(tree, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL)
                self._child.kill()


def run(
    command: Sequence[str | Path],
    *,
    seconds: float,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> Finished:
    with Process(command, cwd=cwd, env=env) as process:
        return process.finish(seconds)
