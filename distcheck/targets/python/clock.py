"""The CPU time of a call, as seen from inside the process that makes it."""

from __future__ import annotations

import contextlib
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from distcheck.libraries import backends_in_use
from distcheck.libraries.adapter import Backend
from distcheck.targets.python.wire import PAUSE, RESUME

TICK = 0.01
"""Some kernels count CPU time in steps this long, so a shorter call is timed by the wall clock."""
SHARED = 0.001
"""Reading the CPU time and setting the timer cost more than a tiny call does. So calls that begin within
this many seconds share one reading and one timer, which is set late by as much."""
MOMENT = 0.05
"""The CPU time after which a call counts as slow."""
ASLEEP = 10
"""If a call lasts this many times its CPU time, then it was waiting, and its whole duration counts."""
PROBE_SECONDS = 2.0


class Overdue(BaseException):
    """Raised into a call that has passed its limit. It is no Exception, which the target might swallow."""


class Clock:
    """Interrupts Python code that runs too long, sparing a restart. Native code is killed from outside."""

    def __init__(self, announce: Callable[[str], None] = lambda message: None) -> None:
        self.seconds = 0.0
        """What the last call took."""
        self._announce = announce
        self._interrupts = False
        self._limit: float | None = None
        """It is None between calls, when a signal from the timer means nothing."""
        self._since = self._cpu = self._shared_until = 0.0
        self._timer: float | None = None
        """The wait that the timer was last set to, if it is still running."""
        self._pauses = 0
        self._thread = 0
        self._on_slow: Callable[[], None] | None = None
        self._modules = 0
        self._watched: set[Backend] = set()

    @contextlib.contextmanager
    def interrupting(self) -> Iterator[None]:
        if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
            yield
            return
        previous = signal.signal(signal.SIGPROF, self._interrupt)
        self._interrupts = True
        try:
            yield
        finally:
            self.stop_timer()
            self._interrupts = False
            signal.signal(signal.SIGPROF, previous or signal.SIG_DFL)

    def run(
        self,
        limit: float,
        function: Callable[..., Any],
        *args: Any,
        on_slow: Callable[[], None] | None = None,
    ) -> Any:
        """Raises Overdue at the limit. `on_slow` is called if the function is still running after MOMENT."""
        if len(sys.modules) != self._modules:
            self._watch_compilers()
        self._on_slow = on_slow
        self.seconds, self._pauses, self._thread = 0.0, 0, threading.get_ident()
        self._start(limit)
        try:
            self._limit = limit
            return function(*args)
        finally:
            self._limit = None
            self._stop()

    def evaluate(self, source: str, names: dict[str, Any]) -> Any:
        """Evaluate source that tries out a method. Raises TimeoutError if that takes too long."""
        try:
            return self.run(PROBE_SECONDS, eval, source, names)
        except Overdue:
            raise TimeoutError from None

    def stop_timer(self) -> None:
        """The timer is left running for the next call, so this must follow the last call of a request."""
        if self._interrupts and self._timer is not None:
            signal.setitimer(signal.ITIMER_PROF, 0)
        self._timer = None

    def pause(self) -> None:
        if self._limit is not None and threading.get_ident() == self._thread:
            self._pauses += 1
            if self._pauses == 1:
                self._stop()
                self.stop_timer()
                self._announce(PAUSE)

    def resume(self) -> None:
        if self._limit is not None and threading.get_ident() == self._thread and self._pauses:
            self._pauses -= 1
            if not self._pauses:
                self._announce(RESUME)
                self._start(self._limit - self.seconds)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock for an import or a compilation, which is not part of the cost of a call."""
        self.pause()
        try:
            yield
        finally:
            self.resume()

    def _watch_compilers(self) -> None:
        """Pause whenever a backend compiles. A user's code may import one at any time, even within a call."""
        for backend in {*backends_in_use()} - self._watched:
            backend.watch_compiler(self.pause, self.resume)
            self._watched.add(backend)
        self._modules = len(sys.modules)

    def _start(self, left: float) -> None:
        wait = MOMENT if self._on_slow and left > MOMENT else left
        self._since = time.perf_counter()
        if wait != self._timer or self._since > self._shared_until:
            self._cpu, self._timer, self._shared_until = time.process_time(), wait, self._since + SHARED
            if self._interrupts:
                signal.setitimer(signal.ITIMER_PROF, min(max(wait, 0), 1e6) + SHARED)

    def _stop(self) -> None:
        spent = time.perf_counter() - self._since
        if spent > TICK:
            cpu = time.process_time() - self._cpu + TICK
            spent = spent if spent > ASLEEP * cpu else min(cpu, spent)
        self.seconds += spent

    def _interrupt(self, number: int, frame: object) -> None:
        self._timer = None
        if self._limit is None or self._pauses:
            return
        if not self._on_slow:
            raise Overdue
        on_slow, self._on_slow = self._on_slow, None
        on_slow()
        self._stop()
        self._start(self._limit - self.seconds)
