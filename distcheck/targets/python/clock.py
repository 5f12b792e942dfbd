"""Times calls into a Python target from inside its process, and interrupts those that pass their limit.

Limits are in CPU time, so that a busy machine does not make a call look slow. The system's profiling timer
sends a signal at the limit, and the handler raises `Overdue` into the running call.
"""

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
SHARED_SECONDS = 0.001
"""Reading the CPU time and setting the timer cost more than a tiny call does. So calls that begin within
this many seconds share one reading and one timer, which is set late by as much."""
SLOW_SECONDS = 0.05
"""The CPU time after which a call counts as slow."""
ASLEEP_RATIO = 10
"""If a call lasts this many times its CPU time, then it was waiting, and its whole duration counts."""
PROBE_SECONDS = 2.0
"""The limit on trying out a method while a target is opened."""
LONGEST_TIMER = 1e6
"""The timer is set to at most this many seconds, since it cannot be set to an infinite limit."""


class Overdue(BaseException):
    """Raised into a call that has passed its limit. It is no Exception, which the target might swallow."""


class Clock:
    """Times one call at a time, and interrupts Python code that runs too long, which spares a restart.

    Native code cannot be interrupted, so the auditing process kills it from outside. `announce` tells that
    process when the clock is paused and resumed.
    """

    def __init__(self, announce: Callable[[str], None] = lambda message: None) -> None:
        self.seconds = 0.0
        """The time that the last call took."""
        self._announce = announce
        self._interrupts = False
        self._limit: float | None = None
        """The limit of the running call. It is None between calls, when the timer's signal is ignored."""
        self._wall_start = self._cpu_start = self._shared_until = 0.0
        self._timer: float | None = None
        """The wait that the timer was last set to, if it is still running."""
        self._pauses = 0
        """How many pauses are open. They nest, as when one import leads to another."""
        self._thread = 0
        """The thread that makes the call. No other may pause the clock."""
        self._on_slow: Callable[[], None] | None = None
        self._module_count = 0
        self._watched: set[Backend] = set()

    @contextlib.contextmanager
    def interrupting(self) -> Iterator[None]:
        """Within this context, overdue calls are interrupted. That needs Unix signals and the main thread."""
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
        """Call the function and return its result, or raise Overdue after `limit` seconds.

        `on_slow` is called if the function is still running after SLOW_SECONDS.
        """
        if len(sys.modules) != self._module_count:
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
        """Cancel the timer at the end of a request. `run` leaves it set, for the next call to share."""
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
        self._module_count = len(sys.modules)

    def _start(self, seconds_left: float) -> None:
        """Start or resume timing, and set the timer unless the one that is running can be shared."""
        wait = SLOW_SECONDS if self._on_slow and seconds_left > SLOW_SECONDS else seconds_left
        self._wall_start = time.perf_counter()
        if wait != self._timer or self._wall_start > self._shared_until:
            self._cpu_start, self._timer = time.process_time(), wait
            self._shared_until = self._wall_start + SHARED_SECONDS
            if self._interrupts:
                signal.setitimer(signal.ITIMER_PROF, min(max(wait, 0), LONGEST_TIMER) + SHARED_SECONDS)

    def _stop(self) -> None:
        """Add the time since `_start` to `seconds`. It is CPU time, unless the call was short or asleep."""
        spent = time.perf_counter() - self._wall_start
        if spent > TICK:
            cpu = time.process_time() - self._cpu_start + TICK
            spent = spent if spent > ASLEEP_RATIO * cpu else min(cpu, spent)
        self.seconds += spent

    def _interrupt(self, number: int, frame: object) -> None:
        """Handle the timer's signal. The call is slow if `on_slow` is still due, and otherwise overdue."""
        self._timer = None
        if self._limit is None or self._pauses:
            return
        if not self._on_slow:
            raise Overdue
        on_slow, self._on_slow = self._on_slow, None
        on_slow()
        self._stop()
        self._start(self._limit - self.seconds)
