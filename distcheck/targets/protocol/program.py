"""A running program that speaks the line protocol: sends it requests, reads its answers and times them.

The program begins with a *greeting*, which lists what it implements. After that, it answers each line on its
stdin with one on its stdout. docs/other-languages.md describes the protocol.
"""

from __future__ import annotations

import contextlib
import itertools
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from distcheck.model.calls import CallFailed, Crashed
from distcheck.targets.process import MEMORY_GROWTH, TOTAL_GROWTH, Process
from distcheck.targets.protocol.greeting import Greeting, read_greeting
from distcheck.targets.protocol.lines import Nonsense, Request, read_answer

START_MEMORY = 4 * 2**30
"""Bytes by which a program may grow while it starts."""
SHORT_SECONDS = 0.001
"""An exchange shorter than this is timed by the wall clock, since reading the CPU time costs as much
as several round trips."""
TICK = 0.01
"""The step in which the system counts another process's CPU time."""


class Program(Process):
    """A watched process with which we exchange lines. Call `greet` once, and then `ask` for each call."""

    def __init__(self, command: Sequence[str], env: Mapping[str, str] | None) -> None:
        super().__init__(command, env)
        self._request_numbers = itertools.count(1)
        self.seconds = 0.0
        """The CPU time of the last exchange."""
        self._cpu = 0.0
        """The program's CPU time at the last reading."""
        self._unread = 0.0
        """The time of the short exchanges since that reading."""

    def greet(self, limit: float) -> Greeting:
        with self._exchange(limit, START_MEMORY):
            greeting = read_greeting(self.stdout)
        # The system's limit comes only now, since a runtime or a sanitizer may map terabytes as it starts.
        self.limit_total_growth(TOTAL_GROWTH)
        self.limit_allocations(MEMORY_GROWTH)
        self._read_cpu()
        return greeting

    def ask(self, requests: Iterable[Request], limit: float) -> NDArray[np.float64]:
        """The numbers of all the answers, end to end.

        Each request waits for the answer to the one before, since a program may read only a line at a time.
        """
        answers, answer, start = [], None, time.perf_counter()
        with self._exchange(limit, MEMORY_GROWTH):
            for request in requests:
                number = next(self._request_numbers)
                self.stdin.write(request.line(number))
                self.stdin.flush()
                answer = read_answer(self.stdout, number, request.count)
                if isinstance(answer, CallFailed):
                    break  # Raising it here would end the program, which can go on after a refusal.
                if request.count:
                    answers.append(answer)
        self._record_time(time.perf_counter() - start)
        if isinstance(answer, CallFailed):
            raise answer
        return answers[0] if len(answers) == 1 else np.concatenate([np.empty(0), *answers])

    def _record_time(self, wall: float) -> None:
        """Set `seconds` for an exchange that took `wall` seconds by the wall clock."""
        if wall > SHORT_SECONDS:
            self.seconds = self._read_cpu()
            return
        self.seconds = wall
        self._unread += wall
        if self._unread > TICK:  # This keeps the error in the time of the next long exchange within a tick.
            self._read_cpu()

    def _read_cpu(self) -> float:
        """The CPU time since the last reading, without what the short exchanges have accounted for."""
        before, self._unread = self._cpu + self._unread, 0.0
        self._cpu = self._tree.cpu_seconds()
        return max(self._cpu - before, 0.0)

    @contextlib.contextmanager
    def _exchange(self, limit: float, memory: int) -> Iterator[None]:
        """Watch an exchange. A failure then ends with what the program said on stderr."""
        try:
            with self.watched(limit, memory) as watch:
                yield
        except Nonsense as error:
            raise Crashed(self.with_stderr(f"the program {error}")) from None
        except CallFailed as error:
            if error is not watch.verdict:  # The report of a death has the stderr already.
                raise
            raise type(error)(self.with_stderr(str(error))) from None
