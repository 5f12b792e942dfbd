"""The entry point. Nothing heavy is imported until the arguments are parsed, so that --help is instant."""

import atexit
import contextlib
import gc
import io
import signal
import sys
import traceback
from collections.abc import Iterator, Sequence
from types import FrameType

from distcheck.errors import UsageError, refused
from distcheck.frontends.cli import NOT_DONE
from distcheck.frontends.cli.arguments import parse
from distcheck.frontends.cli.streams import complain

STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def main(argv: Sequence[str] | None = None) -> int:
    """The exit status: 0 no errors, 1 errors found, 2 the job could not be done."""
    try:
        arguments = parse(argv)
        with _own_process():
            from distcheck.frontends.cli.commands import COMMANDS

            return COMMANDS[arguments.command](arguments)
    except UsageError as error:
        message = str(error)
    except OSError as error:
        message = str(refused(error))
    except KeyboardInterrupt:
        message = "interrupted"
    except MemoryError:
        message = "there is not enough memory for this"
    except Exception:
        message = (
            f"this is a fault in distcheck, not in the target. Please report it:\n{traceback.format_exc()}"
        )
    complain(f"distcheck: {message}")
    return NOT_DONE


@contextlib.contextmanager
def _own_process() -> Iterator[None]:
    """Set this process up before NumPy and Hypothesis load, and put it back for a caller of `main`."""
    from distcheck.engine.process_settings import own_environment, seldom_collecting

    atexit.register(gc.freeze)  # A last collection of everything that the audit made would only take time.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # A signal that is being ignored, as under nohup, stays ignored.
    heeded = [number for number in STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    handlers = {number: signal.signal(number, _stop) for number in heeded}
    try:
        with own_environment(), seldom_collecting():
            yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _stop(number: int, frame: FrameType | None) -> None:
    # A second Ctrl-C must not cut short the ending of workers and the writing of the report.
    for each in STOP_SIGNALS:
        signal.signal(each, signal.SIG_IGN)
    raise KeyboardInterrupt
