"""The main loop of the worker, the process in which a Python target runs.

`IsolatedTarget` starts it and sends it requests. Each names a method of `Host`, and is answered with that
method's result and the CPU time of the last call. The worker ends when its input does.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import mmap
import os
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from typing import IO, Any

import numpy as np

from distcheck.declare import loading
from distcheck.errors import UsageError
from distcheck.model.calls import Call, CallFailed
from distcheck.targets.allocation import keep_freed_memory
from distcheck.targets.python import wire
from distcheck.targets.python.clock import Clock
from distcheck.targets.python.host import Host


def main() -> None:
    requests, replies = _take_channel()
    replies.write(b"\n" + wire.GREETING)
    replies.flush()
    spec, is_library, path = wire.receive(requests)
    _prepare_process()
    for folder in reversed(path):
        loading.add_to_path(folder)
    clock = Clock(lambda message: wire.send(replies, message))
    _pause_for_imports(clock)
    host = Host(spec, is_library, clock)
    position = memoryview(mmap.mmap(-1, 8)).cast("q")  # Forked copies share this memory with the original.
    with clock.interrupting(), contextlib.suppress(EOFError):
        while True:
            action, *args = wire.receive(requests)
            if action == "fork":
                wire.send(replies, (None, 0.0))
                _serve_by_copies(replies, position)
                continue
            if action == "call_each":
                args[0] = _noting_position(args[0], position)
            try:
                answer = getattr(host, action)(*args)
            except (CallFailed, UsageError) as error:
                answer = error
            clock.stop_timer()
            if action not in ("call", "call_each"):
                warnings.simplefilter("ignore")  # Libraries add their own filters when they are imported.
            if action == "open":
                gc.freeze()  # What the target has imported stays, so collections need not look at it again.
            wire.send(replies, (answer, clock.seconds))
    os._exit(0)  # The target's threads and exit handlers could keep the process alive.


def _noting_position(calls: Sequence[Call], position: memoryview) -> Iterator[Call]:
    for index, call in enumerate(calls):
        position[0] = index
        yield call


def _serve_by_copies(replies: IO[bytes], position: memoryview) -> None:
    """Fork a copy of this process to serve the requests, and a new one whenever a copy gets SIGUSR2.

    The auditing process sends that signal to a copy that hangs. A new copy need not import the library again.
    Only the copies return from here. If one dies in another way, this process dies in the same way.
    `position` says which of several calls the copy was making.
    """
    while copy := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(copy, 0)[1])
        if status != -signal.SIGUSR2:
            if status < 0:  # The copy died of a signal, and the auditing process has to see which.
                os.kill(os.getpid(), -status)
            os._exit(status)
        wire.send(replies, wire.Replaced(position[0]))


def _take_channel() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes off stdin and stdout, where the target could read or print."""
    channel = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    return channel


def _prepare_process() -> None:
    """Keep the target's code from starting audits, from printing warnings and from dumping core."""

    def audit(*args: Any, **options: Any) -> None:
        raise UsageError(
            'it calls distcheck.audit on import: put the call under `if __name__ == "__main__":`'
        )

    # Declarations often sit in a test module or a script, which must not start audits from here.
    vars(sys.modules["distcheck"]).update(suite=lambda *args, **options: None, audit=audit)
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    keep_freed_memory()
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _pause_for_imports(clock: Clock) -> None:
    """Stop the clock for an import within a call. No public hook tells when an import ends."""
    machinery: Any = importlib._bootstrap
    find_and_load = machinery._find_and_load

    tried: set[str] = set()

    def find_and_load_off_the_clock(name: str, *args: Any) -> Any:
        # Each pause starts the limits afresh, so a loop that tries an absent module would never be stopped.
        is_first_try = name not in tried
        tried.add(name)
        with clock.paused() if is_first_try else contextlib.nullcontext():
            return find_and_load(name, *args)

    machinery._find_and_load = find_and_load_off_the_clock
