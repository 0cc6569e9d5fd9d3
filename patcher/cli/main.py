"""The command line. A command's module is imported only when that command runs."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from patcher.cli.arguments import parse_arguments
from patcher.console import warn
from patcher.errors import PatcherError

_STOP_SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]


def console_script() -> NoReturn:
    """`main`, as a process of its own."""
    for number in _STOP_SIGNALS:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _stop)
    for stream in ("stdout", "stderr"):
        if getattr(sys, stream) is None:  # closed by the caller
            setattr(sys, stream, open(os.devnull, "w"))  # noqa: SIM115
    # Collecting garbage would take a tenth of a check's time, most of it as Python exits.
    gc.set_threshold(100_000)
    try:
        status = main()
    except Exception as crash:  # Python's own exit status, 1, would read as "findings remain"
        from patcher.engine.crashes import patchers_fault

        warn(f"patcher: error: {patchers_fault(crash)}")
        status = 2
    gc.freeze()
    for output in (sys.stdout, sys.stderr):
        try:
            output.flush()
        except OSError:  # or Python would try again as it exits, and change the status
            os.dup2(os.open(os.devnull, os.O_WRONLY), output.fileno())
    sys.exit(status)


def _stop(number: int, frame: object) -> None:
    """Unwind, so that files are put back and children stopped. No second signal cuts that short."""
    for other in _STOP_SIGNALS:
        signal.signal(other, signal.SIG_IGN)
    raise KeyboardInterrupt


def main(argv: Sequence[str] | None = None) -> int:
    try:
        args = parse_arguments(sys.argv[1:] if argv is None else argv)
        status: int = import_module(f"patcher.cli.commands.{args.command}").run(args)
    except BrokenPipeError:
        return 128 + 13
    except (PatcherError, OSError) as error:
        warn(f"patcher: error: {error}")
        return 2
    except MemoryError:
        warn("patcher: error: out of memory")
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return status
