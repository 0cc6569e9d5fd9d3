"""The command line. A command's module is imported only when that command runs."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from patcher.arguments import parse_arguments
from patcher.console import warn
from patcher.errors import PatcherError


def console_script() -> NoReturn:
    """`main`, without the collector's passes and the teardown: a tenth of a check's time."""
    gc.set_threshold(100_000)
    status = main()
    sys.stderr.flush()
    os._exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    # As an exception, a SIGTERM puts files back and stops child processes, as Ctrl-C does.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        args = parse_arguments(sys.argv[1:] if argv is None else argv)
        status: int = import_module(f"patcher.commands.{args.command}").run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes stdout once more on the way out, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + 13
    except (PatcherError, OSError) as error:
        warn(f"patcher: error: {error}")
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return status
