"""The one module that starts processes. None gets a shell, and none outlives its time limit."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from patcher.errors import PatcherError


class Finished(NamedTuple):
    status: int
    stdout: bytes
    stderr: bytes

    @property
    def output(self) -> str:
        return (self.stdout + self.stderr).decode(errors="replace").strip()


def run(
    command: Sequence[str | Path],
    *,
    seconds: float,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
) -> Finished:
    program, pipe = Path(command[0]).name, subprocess.PIPE
    try:
        child = subprocess.Popen(
            command, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
    except OSError as error:
        raise PatcherError(f"cannot run {program} ({error.strerror}): is it installed?") from None
    with child:
        try:
            stdout, stderr = child.communicate(stdin, timeout=seconds)
        except BaseException as interruption:
            _kill_with_descendants(child)
            if isinstance(interruption, subprocess.TimeoutExpired):
                raise PatcherError(f"{program} was stopped after {seconds:g} s") from None
            raise
    return Finished(child.returncode, stdout, stderr)


def _kill_with_descendants(child: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        if os.name == "posix":
            os.killpg(child.pid, signal.SIGKILL)
        else:
            child.kill()
